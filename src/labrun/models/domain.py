"""Upgrading a stored model of format 1, which names this module."""

from typing import Any

from labrun.data.formula import Formula
from labrun.data.inputs import Inputs
from labrun.data.representations import Category, Number


class Domain:
    """Format 1 kept the training domain of all inputs in one object."""


def upgraded(parts: dict[str, Any]) -> dict[str, Any]:
    domain, featurizer = vars(parts.pop("domain")), parts.pop("featurizer")
    formula = vars(parts["inputs"])["formula"]
    representations = [
        *([Formula(formula, featurizer, domain["fractions"])] if formula else []),
        *(Number(name, *span) for name, span in domain["numbers"].items()),
        *(Category(name, known) for name, known in domain["categories"].items()),
    ]
    return parts | {"inputs": Inputs(representations), "example": {}}
