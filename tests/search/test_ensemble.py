import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.gaussian_process.kernels import Matern

from labrun import cores
from labrun.search.config import SearchConfig
from labrun.search.ensemble import forecast
from labrun.search.geometry import matern, unmeasured_share

AUTO = SearchConfig(["auto"], "max", 10, 1).searcher("auto", None)


def hill(rows):
    return -((rows[:, 0] - 0.7) ** 2) - (rows[:, 1] - 0.3) ** 2


def test_the_kernel_is_scikit_learns():
    rows = np.random.default_rng(0).normal(size=(20, 4))
    assert matern(rows, rows[:5], 0.7) == pytest.approx(Matern(0.7 * 2, nu=1.5)(rows, rows[:5]))


@pytest.mark.parametrize("n_known", [60, 900])
def test_forecasts_are_close_and_their_spread_covers_the_truth(n_known):
    known, candidates = np.split(np.random.default_rng(0).random((n_known + 700, 3)), [n_known])
    mean, spread = forecast(known, hill(known), candidates, 0)
    errors = abs(mean - hill(candidates))
    assert errors.mean() < 0.2 * hill(candidates).std()
    assert (errors < 2 * spread).mean() > 0.9 and spread.mean() < 0.5 * hill(candidates).std()


def test_units_and_threads_change_nothing(monkeypatch):
    known, candidates = np.split(np.random.default_rng(1).random((1500, 3)), [90])
    scores = AUTO.rank(known, hill(known), candidates, np.random.default_rng(0)).scores
    monkeypatch.setattr(cores, "available", lambda: 1)
    scaled = AUTO.rank(known * 1024, hill(known) * 8, candidates * 1024, np.random.default_rng(0))
    assert np.array_equal(scaled.scores, scores * 8)


def test_an_unvisited_cluster_counts_as_unmeasured():
    rng = np.random.default_rng(0)
    visited, unvisited = rng.normal(0, 0.1, (50, 2)), rng.normal(5, 0.1, (20, 2))
    share = unmeasured_share(visited[5:], np.vstack([visited[:5], unvisited]))
    assert share[:5].max() < 0.4 and share[5:].min() > 0.7


def test_auto_finds_a_hilltop_among_noise_features_five_times_as_fast_as_chance():
    counts = []
    for seed in range(6):
        rows = np.random.default_rng(seed).random((400, 6))
        start = hill(rows).argsort()[:10]
        counts.append(len(AUTO.search(rows, hill(rows), start, np.random.default_rng(seed))))
    assert np.mean(counts) < (390 + 1) / 2 / 5


@settings(max_examples=30)
@given(
    arrays(
        float,
        st.tuples(st.integers(3, 9), st.integers(2, 4)),
        elements=st.sampled_from([0, 1, -1e9, 1e-9]),
    )
)
def test_scores_are_numbers_whatever_the_ties_and_scales(table):
    ranking = AUTO.rank(table[1:, 1:], table[1:, 0], table[:2, 1:], np.random.default_rng(0))
    assert np.isfinite(ranking.scores).all() and (ranking.spread >= 0).all()
