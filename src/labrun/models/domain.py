"""Upgrading a stored model of format 1, which names this module."""

from typing import Any

from labrun.data.formula import Formula
from labrun.data.inputs import Inputs
from labrun.data.representations import Category, Number
from labrun.data.tables.columns import without_unit
from labrun.data.tables.numbers import NumberFormat
from labrun.models.target import TargetModel


class Domain:
    """Format 1 kept the training domain of all inputs in one object."""


def upgraded(parts: dict[str, Any]) -> dict[str, Any]:
    domain, featurizer = vars(parts.pop("domain")), parts.pop("featurizer")
    formula = vars(parts["inputs"])["formula"]
    representations = [
        *([Formula(formula, featurizer, domain["fractions"])] if formula else []),
        *(_number(name, *span) for name, span in domain["numbers"].items()),
        *(Category(name, known) for name, known in domain["categories"].items()),
    ]
    model = TargetModel(Inputs(representations), parts["pipeline"], parts["calibration"])
    return {"models": [model], "example": {}}


def _number(name: str, low: float, high: float) -> Number:
    written = NumberFormat(unit=without_unit(name)[1] or None, extremes=[low, high])
    return Number(name, low, high, format=written)
