import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from labrun import cores
from labrun.search.ensemble import Ensemble
from labrun.search.gaussian_process import Kernel, Process
from labrun.search.geometry import variables_of
from labrun.search.loop import Searcher
from labrun.search.strategies import auto, unmeasured_share
from labrun.search.surrogates import Blend

AUTO = Searcher(Blend(), auto, 1)


def scores(known, values, candidates):
    fitted = AUTO.fit(known, values, candidates, np.random.default_rng(0))
    return fitted.scores(candidates, fitted.predict(candidates))


def hill(rows):
    return -((rows[:, 0] - 0.7) ** 2) - (rows[:, 1] - 0.3) ** 2


def test_the_process_is_scikit_learns():
    rows, others = np.random.default_rng(0).normal(size=(2, 20, 3))
    stretch, values = np.array([0.5, 1, 2]), hill(rows)
    process = Process(rows, values, Kernel(stretch, np.zeros(3)), 0.1)
    theirs = GaussianProcessRegressor(
        Matern(5**0.5 / stretch, nu=2.5), alpha=0.1001, optimizer=None
    )
    mean, spread = theirs.fit(rows, values - process.level).predict(others, return_std=True)
    expected = np.c_[mean + process.level, spread * process.variance**0.5]
    assert process.predict(others) == pytest.approx(expected, abs=1e-3)
    left_out = theirs.fit(rows[1:], values[1:] - process.level).predict(rows[:1]) + process.level
    assert process.leave_one_out_errors()[0] == pytest.approx(values[0] - left_out[0])


def test_the_likelihoods_slopes_are_its_differences():
    rows = np.random.default_rng(0).normal(size=(20, 3))

    def loss(logs):
        return Process(
            rows, hill(rows), Kernel(np.exp(logs[:3] / 2), np.eye(3)[0]), np.exp(logs[3])
        ).negative_log_likelihood()

    logs = np.array([-1, 0, -2, -3.0])
    differences = approx_fprime(logs, lambda at: loss(at)[0], 1e-5)
    assert np.hstack(loss(logs)[1:]) == pytest.approx(differences, abs=1e-3)


def test_the_fit_finds_the_noise_and_the_idle_feature():
    rng = np.random.default_rng(0)
    rows, noise = rng.normal(size=(100, 3)), rng.normal(size=100)
    clean, noisy = (
        Process.fit(
            rows, np.sin(rows[:, :2]).sum(axis=1) + size * noise, np.arange(3), np.ones(3) / 3
        )
        for size in (0, 0.7)
    )
    assert (
        noisy.noise > 10 * clean.noise
        and clean.kernel.stretch[2] < clean.kernel.stretch[:2].min() / 2
    )


def test_the_columns_of_a_category_are_one_variable():
    first, second = np.eye(3)[[0, 1, 2, 0]], np.eye(2)[[0, 0, 1, 1]]
    assert variables_of(np.c_[[1, 2, 3, 4], first, second]).tolist() == [0, 1, 1, 1, 2, 2]


@pytest.mark.parametrize("n_known", [60, 900])
def test_forecasts_are_close_and_the_good_rows_spread_covers_the_truth(n_known):
    known, candidates = np.split(np.random.default_rng(0).random((n_known + 700, 3)), [n_known])
    mean, spread = Ensemble(known, hill(known), candidates, 0).predict(candidates)
    errors = abs(mean - hill(candidates))
    assert errors.mean() < 0.2 * hill(candidates).std()
    assert (errors < 2 * spread)[mean > np.quantile(mean, 0.75)].mean() > 0.9
    assert spread.mean() < 0.5 * hill(candidates).std()


def test_units_and_threads_change_nothing(monkeypatch):
    known, candidates = np.split(np.random.default_rng(1).random((1500, 3)), [90])
    first = scores(known, hill(known), candidates)
    monkeypatch.setattr(cores, "available", lambda: 1)
    scaled = scores(known * 1024, hill(known) * 8, candidates * 1024)
    np.testing.assert_allclose(scaled, first * 8, rtol=0, atol=1e-300)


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
    assert np.isfinite(scores(table[1:, 1:], table[1:, 0], table[:2, 1:])).all()
