"""SHAP values by sampling, for models that are not trees."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from labrun import cores
from labrun.models.walks import Walks

_STEPS_PER_ROW = 4000  # a table with few features gets more orders, up to this many predictions


def kernel_shap(
    model: Any, rows: np.ndarray, background: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the shap package's values by row, feature and output, and the base values."""
    import shap

    with seeded_for_shap(seed), cores.one_blas_thread():
        explainer = shap.KernelExplainer(_outputs(model), background)
        coalitions = 2 * rows.shape[1] + 512
        values = explainer.shap_values(rows, nsamples=coalitions, l1_reg=0, silent=True)
    return values.reshape(*rows.shape, -1), np.atleast_1d(explainer.expected_value)


def permutation_shap(
    model: Any, rows: np.ndarray, background: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the same for a model that `PredictsWalks`.

    Each background row is turned into the explained row one feature at a time, in a random order
    and in its reverse. A feature gets the change that it causes, so the values sum to the
    prediction less the base value.
    """
    at_start, at_end = (_outputs(model)(X).reshape(len(X), -1) for X in (background, rows))

    def explain(number: int) -> np.ndarray:
        row, rng = rows[number], np.random.default_rng([seed, number])
        differs = background != row
        n_steps = max(int(differs.sum(axis=1).max()), 1)
        n_pairs = max(_STEPS_PER_ROW // (2 * n_steps * len(background)), 1)
        differs, starts, first = (np.tile(a, (n_pairs, 1)) for a in (differs, background, at_start))
        keys = rng.random(differs.shape)
        values = np.zeros((len(row), at_start.shape[1]))
        for direction in (keys, -keys):
            turns = np.where(differs, direction, np.inf).argsort().argsort().clip(max=n_steps - 1)
            steps = model.predict_walks(Walks(starts, row, turns, n_steps))
            steps = steps.reshape(len(starts), n_steps, -1)
            # A walk ends on the prediction itself, not on a value that is rounded differently.
            steps[np.arange(n_steps) >= differs.sum(axis=1)[:, None] - 1] = at_end[number]
            changes = np.diff(steps, axis=1, prepend=first[:, None])
            by_feature = np.take_along_axis(changes, turns[..., None], axis=1)
            values += (by_feature * differs[..., None]).mean(axis=0) / 2
        return values

    with cores.one_blas_thread():
        return np.array(cores.thread_map(explain, range(len(rows)))), at_start.mean(axis=0)


def _outputs(model: Any) -> Callable[[np.ndarray], np.ndarray]:
    """scikit-learn's classifiers have `predict_proba` only where they can give probabilities."""
    return getattr(model, "predict_proba", model.predict)


@contextlib.contextmanager
def seeded_for_shap(seed: int) -> Iterator[None]:
    """The shap package draws from NumPy's global generator, which is the caller's too."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002
