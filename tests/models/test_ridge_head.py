import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from labrun.models.networks.ridge import PENALTIES, fit_head, ridge_path


@settings(max_examples=20)
@given(st.integers(0, 999), st.integers(4, 30), st.integers(1, 40), st.integers(2, 30))
def test_the_path_equals_refitting_without_each_group(seed, n_rows, width, n_groups):
    rng = np.random.default_rng(seed)
    X, Y = rng.normal(size=(n_rows, width)) / width**0.5, rng.normal(size=(n_rows, 2))
    X, Y, groups = X - X.mean(axis=0), Y - Y.mean(axis=0), np.arange(n_rows) % n_groups
    weights, held_out = ridge_path(X, Y, groups)
    for at in (0, -1):
        ridge = Ridge(PENALTIES[at])
        np.testing.assert_allclose(weights[at], ridge.fit(X, Y).coef_.T, atol=1e-6)
        for group in {0, groups[-1]}:
            out = groups == group
            expected = ridge.fit(X[~out], Y[~out]).predict(X[out])
            np.testing.assert_allclose(held_out[at, out], expected, atol=1e-6)


def recalls(counts, balance, gap=2.0):
    rng = np.random.default_rng(0)

    def draw(counts):
        classes = np.repeat(range(len(counts)), counts)
        noise = rng.normal(size=(len(classes), 8))
        return (noise + gap * np.eye(8)[classes]).astype(np.float32), classes

    features, classes = draw(counts)
    head, _ = fit_head(features, [8], classes, np.arange(len(classes)), len(counts), balance)
    features, classes = draw([500] * len(counts))
    right = head(torch.from_numpy(features)).argmax(dim=1).numpy() == classes
    return right.reshape(len(counts), -1).mean(axis=1)


def test_balancing_finds_a_rare_class():
    assert recalls([1000, 25], False)[1] < 0.7
    assert recalls([1000, 25], True) == pytest.approx(0.92, abs=0.06)  # the best possible


def test_one_picture_a_class_is_enough_and_an_absent_class_is_never_chosen():
    assert recalls([1, 1, 1], True, gap=50).mean() > 0.6
    assert recalls([20, 0, 20], True, gap=10).tolist() == [1, 0, 1]
