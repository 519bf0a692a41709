"""Any of matminer's composition featurizers, by name. These run at matminer's own speed."""

import contextlib
import functools
import warnings
from typing import Any

import numpy as np
import pandas as pd
from matminer.featurizers import composition
from pymatgen.core import Composition

from labrun.errors import ConfigError, suggest

_NEED_CHARGES = ("CationProperty", "ElectronAffinity", "ElectronegativityDiff", "OxidationStates")
_MOST_SITES_TO_CHARGE = 40


@functools.cache
def featurizer(name: str) -> Any:
    """Build `BandCenter`, or `ElementProperty.deml` for a class with presets."""
    kind, _, preset = name.partition(".")
    known = [key for key, value in vars(composition).items() if hasattr(value, "feature_labels")]
    if kind not in known:
        raise ConfigError(f"matminer has no composition featurizer {kind}. {suggest(kind, known)}")
    try:
        with warnings.catch_warnings(action="ignore"):
            chosen = getattr(composition, kind)
            return chosen.from_preset(preset) if preset else chosen()
    except (AttributeError, TypeError, ValueError) as error:
        raise ConfigError(
            f"Cannot build matminer's {name}: {error}. A preset is written as ElementProperty.deml."
        ) from error


def labels(name: str) -> list[str]:
    return [f"{name}: {label}" for label in featurizer(name).feature_labels()]


def features(name: str, numbers: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """Return NaN where matminer fails on a formula, or answers with something not a number."""
    table = np.full((len(numbers), len(labels(name))), np.nan)
    for row, pairs in enumerate(map(zip, numbers.tolist(), amounts.tolist())):
        with warnings.catch_warnings(action="ignore"), contextlib.suppress(Exception):
            material = Composition(dict(pairs))
            if name.startswith(_NEED_CHARGES):
                material = material.add_charges_from_oxi_state_guesses(
                    max_sites=-_MOST_SITES_TO_CHARGE
                )
            table[row] = pd.to_numeric(
                pd.Series(featurizer(name).featurize(material)), errors="coerce"
            )
    return np.where(np.isfinite(table), table, np.nan)
