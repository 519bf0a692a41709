"""Made-up inputs, which nothing was tuned to."""

import numpy as np
import pandas as pd
from PIL import Image

from labrun.materials.elements import ATOMIC_NUMBERS
from labrun.materials.featurizer import FormulaFeaturizer


def random_formulas(count, seed):
    rng = np.random.default_rng(seed)
    symbols = [symbol for symbol in list(ATOMIC_NUMBERS)[2:83] if symbol not in ("Ne", "Ar")]
    terms = np.array([f"{symbol}{amount / 4:g}" for symbol in symbols for amount in range(1, 40)])
    rows = terms[rng.integers(len(terms), size=(count, 6))].tolist()
    return ["".join(row[:size]) for row, size in zip(rows, rng.integers(2, 7, count), strict=True)]


def response(features, seed):
    """Return a smooth, noisy function of a few of the columns."""
    rng = np.random.default_rng(seed)
    chosen = pd.DataFrame(features[:, rng.permutation(features.shape[1])[:6]]).rank(pct=True)
    a, b, c, *_ = (chosen.fillna(0.5).to_numpy() @ rng.normal(size=(chosen.shape[1], 3))).T
    return np.sin(2 * a) + b * c + rng.normal(0, 0.05, len(a))


def materials(count, measured, seed):
    formulas = random_formulas(count, seed)
    values = response(FormulaFeaturizer(on_error="nan").transform(formulas[:measured]), seed)
    return pd.DataFrame({"formula": pd.Series(formulas), "y": pd.Series(values)})


def recipes(count, seed):
    features = np.random.default_rng(seed).random((count, 6))
    return pd.DataFrame(features).add_prefix("x").assign(y=response(features, seed))


def classes(count, seed):
    table = recipes(count, seed)
    return table.assign(y=pd.qcut(table.y, 4, labels=list("abcd")))


def write_pictures(folder, count, seed):
    rng = np.random.default_rng(seed)
    folder.mkdir()
    for number in range(count):
        name, shape = [("spots", (16, 16, 3)), ("stripes", (16, 1, 3))][number % 2]
        picture = Image.fromarray(rng.integers(256, size=shape, dtype=np.uint8))
        picture.resize((256, 256)).save(folder / f"{name}-{number}.png")
