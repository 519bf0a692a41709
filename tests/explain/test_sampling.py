import itertools

import numpy as np
import pytest

from labrun import cores
from labrun.explain.attribution import load_explanation
from labrun.explain.sampling import permutation_shap
from labrun.models.blend import BlendRegressor
from tests.support import result_of

X = np.random.default_rng(0).random((150, 4)).round(1) * [1, 1, 1, 0]


@pytest.fixture(scope="module")
def blend():
    return BlendRegressor(20, 0).fit(X, X[:, 0] * X[:, 1] * X[:, 2] + X[:, 0])


def test_sampled_values_approach_the_definition(blend):
    rows, background = X[:3], X[2:7]  # one row is its own background
    orders, expected = list(itertools.permutations(range(4))), np.zeros((3, 4))
    for (number, row), order in itertools.product(enumerate(rows), orders):
        mixed = background.copy()
        for feature in order:
            before, mixed[:, feature] = blend.predict(mixed).mean(), row[feature]
            expected[number, feature] += (blend.predict(mixed).mean() - before) / len(orders)
    values, base = permutation_shap(blend, rows, background, 0)
    assert values[..., 0] == pytest.approx(expected, abs=0.003)
    assert not values[:, 3].any() and base == pytest.approx([blend.predict(background).mean()])


def test_the_thread_count_changes_no_bit(blend, monkeypatch):
    results = []
    for count in (1, 3):
        monkeypatch.setattr(cores, "available", lambda count=count: count)
        results.append(permutation_shap(blend, X[:4], X[4:9], 0)[0])
    np.testing.assert_array_equal(*results)


def test_the_blends_values_add_up_to_its_prediction():
    result = result_of(
        "dataset=enthalpies", "dataset.n_rows=150", "model=auto", "shap.sample_rows=5"
    )
    shap = load_explanation(result.tables["shap/values.parquet"])
    predicted = result.tables["predictions.csv"].set_index("formula").predicted[shap.instance_names]
    assert shap.values.sum(axis=1) + shap.base_values == pytest.approx(
        predicted.to_numpy(), abs=1e-9
    )
