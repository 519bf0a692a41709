import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats.qmc import discrepancy

from labrun import cores
from labrun.search.batch import Beliefs, space_filling
from labrun.search.loop import Searcher
from labrun.search.statistics import Trajectory
from labrun.search.strategies import Forecast, auto, ei, mei, mli, mu
from labrun.search.surrogates import Blend, Forest, Surrogate


class Scripted(Surrogate):
    def fit(self, known, values, candidates, seeds):
        return lambda rows: np.array([(mean, np.ones(3)) for mean in ([5, 4, 0], [0, 6, 0])])


def search(score, values):
    features = np.random.default_rng(0).normal(size=(len(values), 3))
    searcher = Searcher(Forest(), score, 4)
    return searcher.search(features, values, np.arange(10), np.random.default_rng(1))


def test_the_search_ends_at_the_first_of_tied_optima():
    values = np.array([*range(27), 99, 99, 99], float)
    found = [values[pick.position] for pick in search(mu, values)]
    assert found.count(99) == 1 and found[-1] == 99


def test_the_trajectory_is_the_same_on_any_number_of_threads(monkeypatch):
    trajectories = []
    for count in (1, 2):
        monkeypatch.setattr(cores, "available", lambda count=count: count)
        trajectories.append(search(mli, np.arange(30.0)))
    assert trajectories[0] == trajectories[1]


def test_a_tied_vote_goes_to_the_higher_mean():
    (pick,) = Searcher(Scripted(), mei, 2).choose(
        np.zeros((1, 1)), np.zeros(1), np.zeros((3, 1)), np.random.default_rng()
    )
    assert (pick.position, pick.votes) == (1, 1)


def test_scores_with_and_without_spread():
    forecast = Forecast(
        np.array([2.0, 1.0, 0.0, 0.0]), np.array([0.0, 0.0, 0.0, 2.0]), None, np.ones(1), None, None
    )
    assert mli(forecast).tolist() == [np.inf, -np.inf, -np.inf, -0.5]
    sampled = (np.random.default_rng(0).normal(0, 2, 200_000) - 1).clip(0).mean()
    assert ei(forecast) == pytest.approx([1, 0, 0, sampled], abs=0.005)


@pytest.fixture
def slope():
    """A few noisy results, and candidates so dense that the five best are nearly one."""
    rng = np.random.default_rng(0)
    known, candidates = rng.random((12, 2)), rng.random((6000, 2))
    return known, np.sin(4 * known).sum(axis=1) + rng.normal(0, 0.1, 12), candidates


@pytest.mark.parametrize("score", [auto, ei, mei])
def test_a_batch_spreads_out(slope, score):
    fitted = Searcher(Blend(), score, 1).fit(*slope, np.random.default_rng(0))
    candidates, forecasts = slope[2], fitted.predict(slope[2])
    scores = fitted.scores(candidates, forecasts)

    def batch(size, pending):
        picks = fitted.batch(size, candidates, forecasts, scores, candidates[pending])
        return [pick.position for pick in picks]

    chosen, top = batch(5, []), np.argsort(-scores[0])[:5]
    assert chosen[0] == top[0]
    assert pdist(candidates[chosen]).min() > 2 * pdist(candidates[top]).min()
    assert batch(1, chosen[:1])[0] not in top  # a pending row counts as a pick does


def test_a_batch_is_never_short(slope):
    known, values, candidates = slope
    searcher = Searcher(Blend(), auto, 1, 200)
    picks = searcher.choose(known, values, candidates[:100], np.random.default_rng(0))
    assert len({pick.position for pick in picks}) == 100


def test_beliefs_are_a_gaussian_conditioned_on_them(slope):
    known, values, rows = slope[0], slope[1], slope[2][:30]
    beliefs = Beliefs(known, values, rows, 3)
    for row in range(3):
        beliefs.believe(row)
    covariance = (
        beliefs._kernel(beliefs._rows, beliefs._rows) - beliefs._explained @ beliefs._explained.T
    )
    joint = covariance / np.sqrt(np.outer(*[covariance.diagonal()] * 2))
    explained = joint[:, :3] @ np.linalg.solve(joint[:3, :3] + 0.02 * np.eye(3), joint[:3])
    assert beliefs.variance_left == pytest.approx(1 - explained.diagonal(), abs=1e-3)


def test_a_first_batch_fills_the_space_better_than_random_ones():
    rows = np.random.default_rng(0).random((3000, 3))
    chosen = rows[space_filling(rows[:0], rows, 12, 0)]
    others = rows.reshape(-1, 12, 3)
    assert pdist(chosen).min() > np.quantile([pdist(each).min() for each in others], 0.95)
    assert discrepancy(chosen) < np.quantile([discrepancy(each) for each in others], 0.05)


def test_random_search_counts_tied_optima_and_the_budget():
    def by_chance(merit, budget=None):
        return Trajectory(merit, np.arange(50), None).by_chance(budget)

    assert by_chance(np.arange(100)) == 25.5 == pytest.approx(by_chance(np.arange(100), 500))
    assert by_chance(np.minimum(np.arange(100), 98)) == 17
    assert by_chance(np.arange(100), 10) == pytest.approx(np.minimum(np.arange(1, 51), 10).mean())
