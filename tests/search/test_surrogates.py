import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labrun.data.builtin import load_enthalpies
from labrun.errors import SetupError
from labrun.materials.featurizer import FormulaFeaturizer
from labrun.search.surrogates import Forest, Lolopy
from tests.support import unavailable


def forecasts(surrogate, known, values, candidates, seeds):
    return surrogate.fit(known, values, candidates, seeds)(candidates)


@pytest.fixture(scope="module")
def problem():
    rows = load_enthalpies().draw(100, 1, "n")
    features = FormulaFeaturizer().transform(rows.names)[:, 2::5]
    return features[:60], rows.target.to_numpy()[:60], features[60:]


@pytest.fixture
def lolopy():
    if not shutil.which("java"):
        unavailable("lolopy needs Java")
    return Lolopy()


def test_forest_agrees_with_lolopy(problem, lolopy):
    ours, theirs = (np.mean(forecasts(s, *problem, range(200)), axis=0) for s in (Forest(), lolopy))
    for mine, reference in zip(ours, theirs, strict=True):
        assert np.corrcoef(mine, reference)[0, 1] >= 0.99
        assert mine.mean() == pytest.approx(reference.mean(), rel=0.02)


def test_lolopy_is_seeded_even_by_zero(problem, lolopy):
    first, again, other = forecasts(lolopy, *problem, [0, 0, 1])
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_lolopy_without_java_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match=r"needs Java.*surrogate=forest"):
        Lolopy()


@given(st.integers(0, 10_000), st.integers(2, 30), st.integers(1, 5))
def test_a_forecast_is_bounded_and_ignores_other_candidates(seed, n_rows, n_features):
    rng = np.random.default_rng(seed)
    known, candidates = rng.integers(4, size=(2, n_rows, n_features))  # many ties and repeats
    values = rng.integers(5, size=n_rows)
    ((mean, spread),) = forecasts(Forest(), known, values, candidates, [seed])
    ((alone, alone_spread),) = forecasts(Forest(), known, values, candidates[-1:], [seed])
    assert values.min() <= mean.min() and mean.max() <= values.max() and spread.min() >= 0
    assert (alone[0], alone_spread[0]) == (mean[-1], spread[-1])


def test_thresholds_are_midpoints_and_leaves_are_pure():
    known = np.repeat([[0.0], [1.0]], 30, axis=0)
    ((mean, spread),) = forecasts(
        Forest(), known, known[:, 0] * 0.7, np.array([[0.49], [0.51]]), [0]
    )
    assert (mean.tolist(), spread.tolist()) == ([0, 0.7], [0, 0])


def test_equally_good_features_are_used_equally():
    known = np.repeat([[0.0, 0.0], [1.0, 1.0]], 20, axis=0)
    ((mean, _),) = forecasts(Forest(4000), known, known[:, 0], np.array([[0.0, 1.0]]), [0])
    assert mean[0] == pytest.approx(0.5, abs=0.03)
