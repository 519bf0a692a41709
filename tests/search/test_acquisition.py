import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from labrun.search.acquisition import hypervolume_improvement
from labrun.search.objective import Objective, Outcome
from labrun.search.pareto import hypervolume, is_on_front
from labrun.search.strategies import Forecast, ei

POINTS = arrays(float, st.tuples(st.integers(0, 9), st.integers(1, 5)), elements=st.integers(-1, 3))


@given(POINTS)
def test_the_hypervolume_counts_the_dominated_cells(points):
    cells = np.array(list(itertools.product(range(1, 4), repeat=points.shape[1])))
    dominated = (points[:, None] >= cells).all(axis=2).any(axis=0)
    assert hypervolume(points, np.zeros(points.shape[1])) == dominated.sum()


@given(POINTS)
def test_the_front_is_what_nothing_dominates(points):
    beaten = [((points >= p).all(axis=1) & (points > p).any(axis=1)).any() for p in points]
    assert (~is_on_front(points)).tolist() == beaten


def test_the_expected_improvement_is_that_of_random_draws():
    rng = np.random.default_rng(0)
    objective = Objective((Outcome("a", "max"), Outcome("b", "min"), Outcome("c", 0.4)))
    values, mean, spread = (
        rng.random((6, 3)),
        np.array([[0.7, 0.3, 0.5]]),
        np.array([[0.3, 0.2, 0.1]]),
    )
    merits = objective.merits(values)
    extent = np.ptp(merits, axis=0)
    reference, draws = merits.min(axis=0) - extent / 10, rng.normal(mean, spread, (1500, 3))
    volumes = [
        hypervolume(np.vstack([merits, draw]), reference) for draw in objective.merits(draws)
    ]
    sampled = (np.mean(volumes) - hypervolume(merits, reference)) / extent.prod()
    exact = hypervolume_improvement(objective, Forecast(mean, spread, None, values, None, None))
    assert exact == pytest.approx([sampled], rel=0.07)


def test_for_one_target_it_is_improvement_on_the_best_within_the_limits():
    objective = Objective((Outcome("a", "max"), Outcome("b", high=5)))
    values, (mean, spread) = (
        np.array([[0, 1], [1, 5], [2, 6.0]]),
        np.random.default_rng(0).random((2, 4, 2)),
    )
    gain = hypervolume_improvement(objective, Forecast(mean, spread, None, values, None, None))
    assert 2 * gain == pytest.approx(
        ei(Forecast(mean[:, 0], spread[:, 0], None, np.ones(1), None, None))
    )


def test_chances_keep_their_digits_far_from_the_limits():
    mean, spread = np.array([0, -10, 2, 3.0]), np.array([1, 1, 0, 0])
    assert np.exp(Outcome("a", low=0, high=2).log_chance(mean, spread)) == pytest.approx(
        [0.47725, 7.6199e-24, 1, 0], rel=1e-4, abs=0
    )
    far = Outcome("a", low=1000).log_chance(np.zeros(1), np.ones(1))
    assert far == pytest.approx([-500_007.8267])
