import numpy as np
import pytest

from labrun import cores
from labrun.search.loop import Ranking, Searcher
from labrun.search.statistics import Trajectory
from labrun.search.strategies import Forecast, ei, mei, mli, mu
from labrun.search.surrogates import Forest, Surrogate


class Scripted(Surrogate):
    def forecasts(self, known, values, candidates, seeds):
        return [(np.array(mean), np.ones(3)) for mean in ([5, 4, 0], [0, 6, 0])]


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
        None, np.zeros(1), np.zeros((3, 1)), np.random.default_rng()
    )
    assert (pick.position, pick.votes) == (1, 1)


def test_scores_with_and_without_spread():
    forecast = Forecast(
        np.array([2.0, 1.0, 0.0, 0.0]), np.array([0.0, 0.0, 0.0, 2.0]), None, np.ones(1), None, None
    )
    assert mli(forecast).tolist() == [np.inf, -np.inf, -np.inf, -0.5]
    sampled = (np.random.default_rng(0).normal(0, 2, 200_000) - 1).clip(0).mean()
    assert ei(forecast) == pytest.approx([1, 0, 0, sampled], abs=0.005)


def test_a_batch_spreads_out():
    class Rising(Surrogate):
        def forecasts(self, known, values, candidates, seeds):
            return [(candidates[:, 0], np.ones(len(candidates)))]

    batch = Searcher(Rising(), mei, 1, 3).choose(
        None, np.zeros(1), np.arange(100.0)[:, None], np.random.default_rng()
    )
    assert [pick.position for pick in batch] == [99, 93, 87]


def test_a_batch_keeps_away_from_pending_rows_and_is_never_short():
    line = np.arange(100.0)
    ranking = Ranking(line, line, line[None])
    assert [pick.position for pick in ranking.batch(1, line[:, None], np.array([[100.0]]))] == [94]
    assert len({pick.position for pick in ranking.batch(200, line[:, None], line[:9, None])}) == 100


def test_random_search_counts_tied_optima_and_the_budget():
    def by_chance(merit, budget=None):
        return Trajectory(merit, np.arange(50), None).by_chance(budget)

    assert by_chance(np.arange(100)) == 25.5 == pytest.approx(by_chance(np.arange(100), 500))
    assert by_chance(np.minimum(np.arange(100), 98)) == 17
    assert by_chance(np.arange(100), 10) == pytest.approx(np.minimum(np.arange(1, 51), 10).mean())
