"""Why the surrogate predicts what it does for a suggestion."""

import numpy as np

from labrun.search.geometry import in_a_category, variables_of
from labrun.search.surrogates import Model

_SHOWN = 3
_PREDICTIONS, _FEWEST_ORDERS, _MOST_ORDERS = 12_000, 2, 128


def shap_values(
    model: Model, rows: np.ndarray, known: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Estimate SHAP values of the model's mean, by row and feature.

    A measured row is turned into the explained one a variable at a time, in a random order, and
    each variable gets the change that it causes. A category's goes to its column that is 1.
    """
    variables = variables_of(np.vstack([known, rows]))
    count = variables[-1] + 1
    n_orders = np.clip(_PREDICTIONS // (len(rows) * count), _FEWEST_ORDERS, _MOST_ORDERS)
    starts = known[np.resize(rng.permutation(len(known)), n_orders)]
    turns = rng.random((n_orders, count)).argsort(axis=1)
    is_changed = turns[:, None, variables] < np.arange(count + 1)[:, None]
    effects = []
    for block in np.array_split(rows, -(-len(rows) * n_orders * count // _PREDICTIONS)):
        steps = np.where(is_changed, block[:, None, None], starts[:, None])
        if len(block):
            means = model(steps.reshape(-1, rows.shape[1]))[:, 0].mean(axis=0)
            changes = np.diff(means.reshape(steps.shape[:-1]))
            effects.append(np.take_along_axis(changes, turns[None], axis=2).mean(axis=1))
    return np.vstack(effects)[:, variables] * np.where(in_a_category(variables), rows, 1)


def in_words(names: list[str], row: np.ndarray, effects: np.ndarray, is_log: bool) -> str:
    """On a log scale, an effect is a factor."""
    largest = [i for i in np.argsort(-abs(effects), kind="stable")[:_SHOWN] if effects[i]]
    sizes = [f"×{10 ** effects[i]:.3g}" if is_log else f"{effects[i]:+.2g}" for i in largest]
    named = zip(largest, sizes, strict=True)
    return "; ".join(f"{_stated(names[i], row[i])} ({size})" for i, size in named)


def _stated(feature: str, value: float) -> str:
    """A level of a category is a feature named `column=level`, which is 1 or 0."""
    column, _, level = feature.partition("=")
    if level and value in (0, 1):
        return f"{column} {'is' if value else 'is not'} {level}"
    return f"{feature} = {value:.4g}"
