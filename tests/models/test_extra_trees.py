"""scikit-learn's extra trees are the oracle, in distribution: the two draw different numbers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn import ensemble

from labrun import cores
from labrun.explain.trees import tree_shap
from labrun.models.trees.estimators import ExtraTreesClassifier, ExtraTreesRegressor
from labrun.models.trees.forest import Forest

LARGEST = float(np.finfo(np.float32).max)
CELLS = st.sampled_from([0, 1, 1 + 2**-23, -1, 1e-44, 1e-30, LARGEST, -LARGEST, np.nan])
TABLES = arrays(
    float, st.tuples(st.integers(1, 30), st.sampled_from([1, 3, 16, 17, 40])), elements=CELLS
)


def rows_by_node(tree, x):
    """Follow the documented layout, with none of the kernel's code."""
    reaching = {0: np.arange(len(x))}
    for node in np.flatnonzero(tree.feature >= 0):
        rows = reaching[node]
        cells = x[rows, tree.feature[node]].astype(np.float32)
        left = np.where(np.isnan(cells), tree.gap_goes_left[node], cells <= tree.threshold[node])
        reaching[node + 1], reaching[tree.link[node]] = rows[left], rows[~left]
    return reaching


@given(TABLES, st.sampled_from([1e-300, 1, 1e300]), st.sampled_from([1, 5, 40]), st.integers(0, 99))
def test_a_full_tree_separates_all_rows_that_differ(x, unit, n_tried, seed):
    y = np.random.default_rng(seed).integers(-2, 3, len(x)) * unit
    forest = Forest.grow(x, y, 2, n_tried, seed)
    same = ((x[:, None] == x) | (np.isnan(x[:, None]) & np.isnan(x))).all(axis=2)
    expected = same @ (y / unit) / same.sum(axis=1)
    assert forest.tree_predictions(x) / unit == pytest.approx(np.tile(expected, (2, 1)))
    assert np.isfinite(forest.importances).all()


@given(
    TABLES,
    st.sampled_from([0, 1, 4]),
    st.integers(1, 4),
    st.sampled_from([1, 3, None]),
    st.integers(0, 99),
)
def test_leaves_hold_their_rows_mean_within_the_limits(x, n_classes, min_leaf, depth, seed):
    y = np.random.default_rng(seed).integers(n_classes or 9, size=len(x))
    limits = {"max_depth": depth, "min_samples_leaf": min_leaf}
    forest = Forest.grow(x, y, 1, 3, seed, n_classes=n_classes, **limits)
    (tree,), outputs = forest.trees, np.eye(n_classes)[y] if n_classes else y[:, None]
    predicted, depths = forest.predict(x), {0: 0}
    for node, rows in sorted(rows_by_node(tree, x).items()):
        assert tree.n_samples[node] == len(rows) >= min(min_leaf, len(x))
        assert depths[node] <= (depth or len(x))
        if tree.feature[node] < 0:
            assert np.allclose(predicted[rows], outputs[rows].mean(axis=0))
        else:
            depths[node + 1] = depths[tree.link[node]] = depths[node] + 1
    values, base = tree_shap(forest, x)
    assert values.sum(axis=1) + base == pytest.approx(predicted)


@pytest.mark.parametrize("is_classification", [False, True])
@pytest.mark.parametrize(
    "settings",
    [
        {"max_features": 1.0},
        {"max_features": "sqrt"},
        {"max_features": 0.3, "min_samples_leaf": 4},
        {"max_features": "log2", "max_depth": 3},
    ],
)
def test_the_forest_converges_to_scikit_learns(is_classification, settings):
    rng = np.random.default_rng(0)
    x = rng.random((260, 20))
    x[:, 5:9], x[:, 9:12], x[:, 18] = x[:, 5:9] < 0.1, 7, x[:, 0]  # rare, constant and repeated
    y = 2 * x[:, 0] + x[:, 1] * x[:, 17] + x[:, 5]
    x[rng.random(260) < 0.2, 1] = np.nan
    kinds = ExtraTreesRegressor, ensemble.ExtraTreesRegressor
    if is_classification:
        y, kinds = np.digitize(y, [1, 1.7]), (ExtraTreesClassifier, ensemble.ExtraTreesClassifier)
    ours, oracle = (kind(800, random_state=0, **settings).fit(x[:130], y[:130]) for kind in kinds)
    assert ours.feature_importances_ == pytest.approx(oracle.feature_importances_, abs=0.04)
    assert np.mean([len(tree.link) for tree in ours.forest_.trees]) == pytest.approx(
        np.mean([tree.tree_.node_count for tree in oracle.estimators_]), rel=0.04
    )
    a, b = (
        m.predict_proba(x[130:]) if is_classification else m.predict(x[130:])
        for m in (ours, oracle)
    )
    assert np.abs(a - b).mean() < 0.025


def test_equal_features_are_chosen_equally_often():
    x = np.tile([[0.0], [1.0]], 40)
    assert Forest.grow(x, np.array([0, 1]), 4000, 40, 0).importances == pytest.approx(
        1 / 40, rel=0.4
    )


def test_the_thread_count_changes_no_bit(monkeypatch):
    x = np.random.default_rng(2).normal(size=(1500, 6))
    results = []
    for count in (1, 3):
        monkeypatch.setattr(cores, "available", lambda count=count: count)
        forest = ExtraTreesRegressor(8, random_state=0).fit(x, x.prod(axis=1))
        results.append([*forest.predict(-x), *forest.feature_importances_])
    assert results[0] == results[1]
