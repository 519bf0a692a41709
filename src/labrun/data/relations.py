"""Finding a target that was computed from a few other columns."""

import itertools
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from labrun.data.tables.precision import rounding_error

Expression = Callable[[np.ndarray], np.ndarray]
"""From columns, one a row of the array, to a value for each sample."""

FEWEST_ROWS = 10
_MOST_ROWS, _MOST_COLUMNS, _MOST_TERMS, _BEAM = 100, 40, 6, 12
_FORMS: dict[int, list[Expression]] = {
    2: [lambda x: x[0] * x[1], lambda x: x[0] / x[1], lambda x: x[0] / (x[0] + x[1])],
    3: [
        lambda x: (x[0] - x[1]) / x[2],
        lambda x: (x[0] + x[1]) / x[2],
        lambda x: (x[0] - x[1]) * x[2],
        lambda x: (x[0] + x[1]) * x[2],
        lambda x: x[2] / (x[0] - x[1]),
        lambda x: x[2] / (x[0] + x[1]),
        lambda x: x[0] / (x[0] + x[1] + x[2]),
    ],
}


def computed_from(numbers: pd.DataFrame, target: pd.Series) -> list[str]:
    """Return columns whose sum, product or ratio is the target but for rounding, if any are.

    Sums with other weights than ±1 are what a linear experiment gives, and do not count.
    """
    rows = np.linspace(0, len(target) - 1, min(len(target), _MOST_ROWS)).astype(int)
    numbers, target = numbers.iloc[rows], target.iloc[rows]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # such as log(0)
        ranked = numbers.rank().corrwith(target.rank()).abs().dropna().nlargest(_MOST_COLUMNS).index
        table, y = numbers[ranked].to_numpy().T, target.to_numpy()
        errors = np.array([_error(column) for column in table])
        for terms, expression in _candidates(table, y) if len(ranked) > 1 else ():
            if _agrees(expression, table[terms], errors[terms], y):
                return [name for name in numbers if name in ranked[terms]]
    return []


def line_residuals(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """Fit y to a line in x, unmoved by a few typing errors. Return the residuals and the slope."""
    order, half = np.argsort(x), len(x) // 2
    slopes = (y[order[-half:]] - y[order[:half]]) / (x[order[-half:]] - x[order[:half]])
    slope = np.median(slopes[np.isfinite(slopes)]) if np.isfinite(slopes).any() else 0.0
    residuals = y - slope * x
    return residuals - np.median(residuals), float(slope)


def _error(values: np.ndarray) -> np.ndarray:
    """Small whole numbers are counts or settings, which were not rounded."""
    error = rounding_error(values)
    return np.where(error < 0.5, error, np.minimum(abs(values) / 200, 0.5))


def _agrees(expression: Expression, terms: np.ndarray, errors: np.ndarray, y: np.ndarray) -> bool:
    value = expression(terms)
    # How far the value moves when each term moves by its rounding error.
    moves = sum(
        abs(expression(terms + errors * one[:, None]) - value) for one in np.eye(len(terms))
    )
    rows = np.flatnonzero(np.isfinite(value + y + moves))
    rows = rows[np.unique(y[rows], return_index=True)[1]]  # a run of zeros proves nothing
    if len(rows) < FEWEST_ROWS + len(terms):
        return False
    residuals, slope = line_residuals(value[rows], y[rows])
    allowed = (rounding_error(y) + abs(slope) * moves)[rows]
    spread = np.subtract(*np.quantile(y[rows], [0.75, 0.25]))
    close = abs(residuals) <= 1.2 * allowed + 1e-4 * abs(y[rows])
    # One term must not do all the work, with the others lost in its rounding.
    alone = min(np.median(abs(line_residuals(term[rows], y[rows])[0])) for term in terms)
    return close.mean() >= 0.85 and np.median(abs(residuals)) < min(spread / 20, alone / 3)


def _candidates(table: np.ndarray, y: np.ndarray) -> Iterator[tuple[list[int], Expression]]:
    for terms, weights in _best_fits(table, y):
        if (abs(weights) > abs(weights).max() / 2).all():
            yield terms, partial(np.dot, np.sign(weights))
    for terms, weights in _best_fits(np.log(abs(table)), np.log(abs(y))):
        powers = (2 * weights).round()[:, None] / 2
        if powers.all() and abs(powers).max() <= 4:
            yield terms, partial(_product, powers)
    for size, forms in _FORMS.items():
        choices = np.array([*itertools.permutations(range(min(len(table), 24 // size)), size)])
        for form in forms if len(choices) else ():
            values = pd.DataFrame(form(table[choices.T]).T).rank()
            known = values.notna().to_numpy() & np.isfinite(y)[:, None]
            ranks = pd.DataFrame(np.where(known, y[:, None], np.nan)).rank().to_numpy()
            middle = (known.sum(axis=0) + 1) / 2
            a, b = values.to_numpy() - middle, ranks - middle
            scores = abs(np.nansum(a * b, 0)) / np.sqrt(np.nansum(a * a, 0) * np.nansum(b * b, 0))
            for best in np.argsort(-scores)[:2]:
                if scores[best] > 0.7:
                    yield choices[best].tolist(), form


def _product(powers: np.ndarray, terms: np.ndarray) -> np.ndarray:
    return (np.sign(terms) ** powers.round() * abs(terms) ** powers).prod(axis=0)


def _best_fits(table: np.ndarray, y: np.ndarray) -> Iterator[tuple[list[int], np.ndarray]]:
    """Yield the sets of 2, 3, ... columns that fit y best, with their weights: a beam search."""
    table, y = np.where(np.isfinite(table), table, np.nan), np.where(np.isfinite(y), y, np.nan)
    beam = [frozenset([i]) for i in range(len(table))]
    for _ in range(2, min(len(table), _MOST_TERMS) + 1):
        grown = {terms | {i} for terms in beam for i in range(len(table)) if i not in terms}
        sets = np.array(sorted(map(sorted, grown)))
        weights, misfit = _trimmed_fits(table[sets], y)
        best = np.argsort(misfit)[:_BEAM]
        yield from ((sets[i].tolist(), weights[i]) for i in best[:3] if np.isfinite(misfit[i]))
        beam = [frozenset(sets[i].tolist()) for i in best]


def _trimmed_fits(terms: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit many sets of terms by least squares, leaving out the worst tenth of the rows."""
    known = np.isfinite(terms).all(axis=1) & np.isfinite(y)
    x, y = np.nan_to_num(terms), np.nan_to_num(y)
    scale = abs(x).max(axis=2, keepdims=True) + 1e-300
    x = np.concatenate([x / scale, np.ones_like(x[:, :1])], axis=1)
    count, used = known.sum(axis=1), known
    for _ in range(3):
        kept = x * used[:, None]
        gram = kept @ x.transpose(0, 2, 1) + 1e-10 * np.eye(x.shape[1])
        weights = np.linalg.solve(gram, (kept @ y)[..., None])
        errors = np.where(known, abs((weights * x).sum(axis=1) - y), np.inf)
        limit = np.sort(errors)[np.arange(len(x)), (0.9 * (count - 1)).astype(int)]
        used = known & (errors <= limit[:, None])
    misfit = np.where(count >= FEWEST_ROWS + x.shape[1], limit, np.inf)
    return (weights[:, :-1] / scale)[..., 0], misfit
