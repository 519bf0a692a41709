"""Checking the results that a sheet reports against those that its jobs computed."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

from labrun.data.tables.columns import plain_name, without_unit
from labrun.data.tables.numbers import is_gap

COURSE_RESULTS = ("r2", "mae", "rmse", "n_relevant")
NOT_CHECKED = "not checked"

_PREFIXES = ("", "test/", "cv/", "shap/")
_FAMILIES = ("test", "cv", "val", "train", "baseline", "data", "shap", "sl", "campaign", "weights")


def plain_heading(column: str) -> str:
    return plain_name(without_unit(column)[0]).replace("^", "")


def reporting_columns(columns: Iterable[str], metrics: Iterable[str]) -> list[str]:
    """Return the columns that name a metric of some job, or look as if they did."""
    known = {plain_name(name): 0.0 for name in metrics}
    return [
        column
        for column in columns
        if _computed(column, known) is not None
        or plain_heading(column) in map(plain_name, (*COURSE_RESULTS, "accuracy", "loss"))
        or ("/" in column and plain_heading(column).partition("/")[0] in _FAMILIES)
    ]


def checks(reported: Mapping[str, Any], results: Mapping[str, float]) -> dict[str, Any]:
    """Return each reported cell with its verdict, and `matches`, which sums the row up."""
    computed = {plain_name(name): value for name, value in results.items()}
    verdicts: dict[str, str] = {}
    row: dict[str, Any] = {}
    for column, typed in reported.items():
        short = next((r for r in COURSE_RESULTS if plain_name(r) == plain_heading(column)), column)
        name = column if short in verdicts else short
        verdicts[name] = verdict(typed, _computed(column, computed))
        row |= {f"{name}_reported": typed, f"{name}_matches": verdicts[name]}
    summary = [
        f"{label}: {', '.join(names)}"
        for label, answers in (("no", ("no", "unreadable")), (NOT_CHECKED, (NOT_CHECKED,)))
        if (names := [name for name, answer in verdicts.items() if answer in answers])
    ]
    return row | {"matches": "; ".join(summary) or "yes" * any(verdicts.values())}


def _computed(column: str, results: Mapping[str, float]) -> float | None:
    names = (prefix + plain_heading(column) for prefix in _PREFIXES)
    return next((results[name] for name in names if name in results), None)


def verdict(reported: Any, actual: float | None) -> str:
    """Say whether the result rounds to the reported one, at as many digits as were typed."""
    if is_gap(reported):
        return ""
    if actual is None:
        return NOT_CHECKED
    text = re.sub(r"\s*K$", "", str(reported).replace(",", ".").replace("−", "-"))
    try:
        claim = Decimal(text.rstrip("% ")).scaleb(-2 if text.endswith("%") else 0)
        half_digit = 0.5 * 10.0 ** int(claim.as_tuple().exponent)
    except (InvalidOperation, ValueError, OverflowError):
        return "unreadable"
    return "yes" if abs(float(claim) - actual) <= half_digit + 1e-9 else "no"
