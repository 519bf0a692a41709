"""Any of matminer's composition and structure featurizers, by name, at matminer's own speed."""

import contextlib
import functools
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from matminer.featurizers import composition
from pymatgen.core import Composition, Structure

from labrun.errors import ConfigError, suggest

_NEED_CHARGES = ("CationProperty", "ElectronAffinity", "ElectronegativityDiff", "OxidationStates")
_MOST_SITES_TO_CHARGE = 40


def _classes(module: ModuleType) -> dict[str, Any]:
    return {name: kind for name, kind in vars(module).items() if hasattr(kind, "feature_labels")}


def _class(name: str) -> tuple[Any, bool]:
    """Return the featurizer's class, and whether it needs a structure."""
    kind, known = name.partition(".")[0], _classes(composition)
    if kind in known:
        return known[kind], False
    from matminer.featurizers import structure  # slow to import

    known |= _classes(structure)
    if kind not in known:
        raise ConfigError(f"matminer has no featurizer {kind}. {suggest(kind, list(known))}")
    return known[kind], True


def needs_structure(name: str) -> bool:
    return _class(name)[1]


@functools.cache
def featurizer(name: str) -> Any:
    """Build `BandCenter`, or `ElementProperty.deml` for a class with presets."""
    chosen, preset = _class(name)[0], name.partition(".")[2]
    try:
        with warnings.catch_warnings(action="ignore"):
            return chosen.from_preset(preset) if preset else chosen()
    except (AttributeError, RuntimeError, TypeError, ValueError) as error:
        raise ConfigError(
            f"Cannot build matminer's {name}: {error}. A preset is written as ElementProperty.deml."
        ) from error


def labels(name: str) -> list[str]:
    built = featurizer(name)
    try:
        return [f"{name}: {label}" for label in built.feature_labels()]
    except Exception as error:  # matminer raises several kinds, the plain Exception included
        raise ConfigError(f"matminer's {name} must be fitted first. Choose another.") from error


def features(name: str, numbers: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    def build(pairs: Any) -> Composition:
        material = Composition(dict(pairs))
        if name.startswith(_NEED_CHARGES):
            return material.add_charges_from_oxi_state_guesses(max_sites=-_MOST_SITES_TO_CHARGE)
        return material

    return _table(name, build, list(map(zip, numbers.tolist(), amounts.tolist())))


def structure_features(name: str, structures: list[Any]) -> np.ndarray:
    return _table(name, Structure.from_dict, structures)


def _table(name: str, build: Callable[[Any], Any], rows: list[Any]) -> np.ndarray:
    """Return NaN where matminer fails on a material, or answers with something not a number."""
    table = np.full((len(rows), len(labels(name))), np.nan)
    for position, row in enumerate(rows):
        with warnings.catch_warnings(action="ignore"), contextlib.suppress(Exception):
            answers = pd.Series(featurizer(name).featurize(build(row)))
            table[position] = pd.to_numeric(answers, errors="coerce")
    return np.where(np.isfinite(table), table, np.nan)
