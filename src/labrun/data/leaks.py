"""Finding the columns that give the target away, so that they do not become inputs unasked."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from labrun.data.relations import FEWEST_ROWS, computed_from, line_residuals
from labrun.data.tables import headings
from labrun.data.tables.precision import rounding_error

_SCALES: list[Callable[[np.ndarray], np.ndarray]] = [
    np.positive, np.log10, np.log, np.reciprocal, np.sqrt, np.square, np.exp, lambda y: 10**y,
]  # fmt: skip
_FEWEST_RANKED, _MOST_ROWS = 20, 2_000
_NEARLY_PREDICTS = 0.8
_SLACK_OF_A_FIT = 1.25


def is_target_again(column: pd.Series, target: pd.Series) -> bool:
    """Tell the target in another unit or on another scale, which is left out without asking."""
    x, y = _pairs(column, target)
    if len(x) < _FEWEST_RANKED or _rank_correlation(x, y) <= 0.9999:
        return False
    return _is_rank(x, y) or (_is_copy(x, y) and (not _is_designed(x) or _is_designed(y)))


def giveaways(inputs: pd.DataFrame, target: pd.Series, has_formulas: bool) -> dict[str, str]:
    """Return the columns that a model would cheat with, each with the reason."""
    inputs, target = inputs[target.notna()], target.dropna()
    found = {n: why for n in inputs if (why := _alone(inputs[n], target, has_formulas))}
    numbers = inputs.select_dtypes(float).drop(columns=list(found), errors="ignore")
    while target.dtype == float and (terms := computed_from(numbers, target)):
        if all(_is_designed(numbers[name].dropna().to_numpy()) for name in terms):
            break
        measured = [name for name in terms if not _is_setting(numbers[name])] or terms
        reason = f"the target is a sum, product or ratio of {', '.join(map(repr, terms))}"
        found |= dict.fromkeys(measured, reason)
        numbers = numbers.drop(columns=measured)
    return found


def _alone(column: pd.Series, target: pd.Series, has_formulas: bool) -> str:
    name = str(column.name)
    is_related = headings.mentions(name, str(target.name))
    if target.dtype != float or column.dtype != float:
        both = pd.DataFrame({"x": column.replace("", None), "y": target}).dropna()
        if len(both) < FEWEST_ROWS:
            return ""
        if _is_code(both.x, both.y):
            return "it is a code of the target"
        classes, values = (both.x, both.y) if target.dtype == float else (both.y, both.x)
        is_measured = has_formulas and target.dtype != float and not _is_setting(column)
        if values.dtype == float and (is_related or is_measured or _may_be_bins(name, classes)):
            return "one is the other cut into classes" if _is_cut(classes, values) else ""
        return ""
    x, y = _pairs(column, target)
    if len(x) < FEWEST_ROWS or (correlation := _rank_correlation(x, y)) < 0.5 or _is_designed(x):
        return ""
    if _is_copy(x, y):
        return "it is a rounded or mistyped copy of the target"
    if (is_related or _may_be_bins(name, column)) and _is_cut(pd.Series(x), pd.Series(y)):
        return "one is the other cut into classes"
    if _is_setting(pd.Series(x, name=name)):
        return ""
    spread = np.subtract(*np.quantile(y, [0.75, 0.25]))
    if np.median(abs(x - y)) < spread / 20 or (is_related and correlation > 0.8):
        return "it measures the target again"
    if len(x) >= _FEWEST_RANKED and correlation > 0.9999 and abs(np.corrcoef(x, y)[0, 1]) < 0.999:
        return "it is the target on another scale"
    if has_formulas and correlation > _NEARLY_PREDICTS:
        return "it nearly predicts the target alone"
    return ""


def _pairs(column: pd.Series, target: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct pairs, so that a run of zeros or a repeated row counts once."""
    pairs = column.to_numpy() + 1j * target.to_numpy()
    pairs = pd.unique(pairs[np.isfinite(pairs)])
    pairs = pairs[:: len(pairs) // _MOST_ROWS + 1] if len(pairs) > 10 * _MOST_ROWS else pairs
    return pairs.real, pairs.imag


def _rank_correlation(x: np.ndarray, y: np.ndarray) -> float:
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return 0.0
    return abs(np.corrcoef(pd.Series(x).rank(), pd.Series(y).rank())[0, 1])


def _is_rank(x: np.ndarray, y: np.ndarray) -> bool:
    """Standards in even steps give a smooth curve, where ranks give a ragged one."""
    steps = np.diff(np.unique(y))
    is_ragged = len(steps) > 1 and np.median(abs(np.diff(steps))) > 0.6 * np.median(steps)
    return is_ragged and abs(np.corrcoef(x, pd.Series(y).rank())[0, 1]) > 0.9995


def _is_designed(x: np.ndarray) -> bool:
    """Tell values that were chosen: each level equally often, or in even steps."""
    levels, counts = np.unique(x, return_counts=True)
    if len(levels) < 2 or np.ptp(counts) > 0:
        return False
    with np.errstate(all="ignore"):
        steps = [np.diff(levels), np.diff(np.log(levels))]
        return counts[0] > 1 or any(np.ptp(step) < 0.05 * step.mean() for step in steps)


def _is_setting(column: pd.Series) -> bool:
    few_levels = column.nunique() <= min(column.count() / 4, 12)
    return few_levels or headings.is_setting(str(column.name))


def _is_copy(x: np.ndarray, y: np.ndarray) -> bool:
    """Tell whether x is y on a usual scale, but for rounding and a few typing errors."""
    x_error, y_error = rounding_error(x), rounding_error(y)
    spread = np.subtract(*np.quantile(x, [0.9, 0.1]))
    steps = np.diff(x[np.argsort(y)])
    keeps_order = len(x) >= _FEWEST_RANKED and ((steps >= 0).all() or (steps <= 0).all())
    with np.errstate(all="ignore"):
        for scale in _SCALES:
            z, z_error = scale(y), abs(scale(y + y_error) - scale(y))
            if (rows := np.isfinite(z + z_error)).mean() < 0.8:
                continue
            residuals, slope = line_residuals(z[rows], x[rows])
            errors = x_error[rows], abs(slope) * z_error[rows] + 1e-7 * abs(x[rows])
            power_of_ten = np.sign(slope) * 10 ** np.round(np.log10(abs(slope)))
            if _is_rounding((x - power_of_ten * z)[rows], *errors):
                return True
            # Any line will do if the digits are many. If they are few, a real input fits one too.
            is_precise = np.median(sum(errors)) < spread / (40 if keeps_order else 300)
            is_exact = np.median(abs(residuals)) < spread / 300_000
            if (is_precise or is_exact) and _is_rounding(residuals / _SLACK_OF_A_FIT, *errors):
                return True
    return False


def _is_rounding(misses: np.ndarray, own_error: np.ndarray, target_error: np.ndarray) -> bool:
    """Rounding spreads its errors evenly up to a limit, and typing errors lie far beyond it.

    Noise has no such edge.
    """
    size = abs(misses) / (own_error + target_error)
    within, just_beyond = size <= 1.01, (size > 1.01) & (size < 2)
    if within.mean() < 0.75 or just_beyond.mean() > 0.03:
        return False
    return (abs(misses) <= 1.01 * target_error)[within].all() or size[within].mean() > 0.25


def _is_code(x: pd.Series, y: pd.Series) -> bool:
    """Tell whether each class has one value of its own, but for a few typing errors."""
    if max(x.nunique(), y.nunique()) > min(len(y) / 3, 100) or y.nunique() < 2:
        return False
    counts = pd.crosstab(y, x).to_numpy()
    matched = counts.max(axis=1)
    is_distinct = len(set(counts.argmax(axis=1))) == len(counts)
    return is_distinct and (matched / counts.sum(axis=1)).mean() >= 0.9


def _may_be_bins(name: str, classes: pd.Series) -> bool:
    """A real factor with a strong effect also cuts a small table's target cleanly."""
    verdicts = {
        "class",
        "label",
        "bin",
        "band",
        "rank",
        "rating",
        "pass",
        "ok",
        "result",
        "quality",
    }
    texts = {"low", "high", "good", "bad", "pass", "fail"}
    return bool(verdicts & set(headings.words(name))) or len(texts & set(classes)) > 1


def _is_cut(classes: pd.Series, values: pd.Series) -> bool:
    """Tell whether the classes follow each other when the rows are sorted by the values."""
    order = np.lexsort([np.random.default_rng(0).random(len(values)), values])
    codes, shares = pd.factorize(classes)[0][order], classes.value_counts(normalize=True)
    by_chance = (len(codes) - 1) * (1 - (shares**2).sum())
    extra_changes = np.count_nonzero(np.diff(codes)) - (len(shares) - 1)
    return 1 < len(shares) <= len(codes) / 3 and by_chance > 5 and extra_changes <= by_chance / 8
