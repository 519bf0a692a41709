import numpy as np
import pytest
import shap
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import (
    ExtraTreesRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.tree import DecisionTreeRegressor

from labrun import cores
from labrun.explain.trees import tree_shap


def assert_equals_shap(model, rows):
    values, base = tree_shap(model, rows)
    oracle = shap.TreeExplainer(model)
    expected = oracle.shap_values(rows, check_additivity=False).reshape(values.shape)
    np.testing.assert_allclose(values, expected, rtol=0, atol=1e-9)
    np.testing.assert_allclose(base, oracle.expected_value, rtol=0, atol=1e-9)


@given(
    seed=st.integers(0, 1000),
    n_features=st.sampled_from([1, 2, 5, 30]),  # few features repeat along every path
    depth=st.sampled_from([1, 2, 6, None]),
    n_rows=st.sampled_from([1, 7, 130]),
    forest=st.sampled_from([RandomForestRegressor, ExtraTreesRegressor, RandomForestClassifier]),
)
def test_forests(seed, n_features, depth, n_rows, forest):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(130, n_features)).round(1)
    y = np.digitize(x[:, 0] * x[:, -1] + rng.normal(size=130), [0, 1])
    model = forest(3, max_depth=depth, random_state=seed).fit(x, y)
    assert_equals_shap(model, x[:n_rows] + rng.choice([0, 0.05], size=(n_rows, n_features)))


def test_a_very_deep_tree_of_repeated_features():
    x = np.random.default_rng(0).permuted(np.eye(200), axis=0)[:, :20] * np.arange(200)[:, None]
    x[:, 0] = np.arange(200)
    tree = DecisionTreeRegressor(random_state=0).fit(x, np.arange(200) % 2)
    assert tree.get_depth() > 100
    assert_equals_shap(tree, x)


def test_a_path_of_many_distinct_features():
    x = np.eye(28)
    tree = DecisionTreeRegressor(random_state=0).fit(x, np.arange(28) / 28)
    assert tree.get_depth() == 27
    assert_equals_shap(tree, np.vstack([x, x + x[::-1]]))


def test_values_sum_to_the_prediction_on_a_path_of_150_features():
    x = np.eye(151)
    tree = DecisionTreeRegressor(random_state=0).fit(x, np.arange(151))
    values, base = tree_shap(tree, x)
    assert values.sum(axis=(1, 2)) + base == pytest.approx(tree.predict(x), abs=1e-9)


def test_missing_values_follow_the_tree():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(200, 4))
    y = x.sum(axis=1)
    x[rng.random(x.shape) < 0.2] = np.nan
    forest = RandomForestRegressor(5, random_state=0).fit(x, y)
    values, base = tree_shap(forest, x)
    assert values.sum(axis=(1, 2)) + base == pytest.approx(forest.predict(x), abs=1e-9)


def test_a_lone_leaf_explains_nothing():
    values, base = tree_shap(DecisionTreeRegressor().fit([[0], [1]], [3, 3]), [[0]])
    assert (values.tolist(), base.tolist()) == ([[[0]]], [3])


def test_the_thread_count_changes_no_bit(monkeypatch):
    x = np.random.default_rng(2).normal(size=(300, 6))
    forest = RandomForestRegressor(4, random_state=0).fit(x, x.prod(axis=1))
    results = []
    for count in (1, 3):
        monkeypatch.setattr(cores, "available", lambda count=count: count)
        results.append(tree_shap(forest, x)[0])
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize(
    ("booster", "classes"),
    [
        (HistGradientBoostingRegressor, 5),
        (HistGradientBoostingClassifier, 2),
        (HistGradientBoostingClassifier, 3),
    ],
)
def test_boosted_trees(booster, classes):
    x = np.random.default_rng(3).normal(size=(300, 5))
    y = (x[:, 0] * x[:, 1] * 3).astype(int) % classes
    x[::7, 0] = np.nan
    assert_equals_shap(booster(max_iter=8).fit(x, y), x[:50])
