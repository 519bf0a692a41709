import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import laplacian_kernel

from labrun.models.kernel import KernelModel, KernelSettings
from labrun.models.walks import Walks
from labrun.models.warping import Warp

RNG = np.random.default_rng(0)
X = RNG.lognormal(size=(300, 4))
IMPORTANCE = np.array([0.5, 0.3, 0.2, 0])
BOTH = [KernelSettings(False, 1.0, 0.1), KernelSettings(True, 0.8, 0.03)]


@given(arrays(float, st.integers(1, 150), elements=st.integers(-50, 50).map(lambda n: n**3 / 7)))
def test_a_warp_keeps_the_order_and_can_be_undone(values):
    column = np.sort(values)[:, None]
    warp = Warp.of(column)
    warped = warp.apply(column)[:, 0]
    assert ((np.diff(warped) > 0) == (np.diff(column[:, 0]) > 0)).all()
    assert warp.undo(warped) == pytest.approx(column[:, 0], abs=1e-6)


def test_both_kernels_agree_with_scikit_learn():
    target = np.column_stack([X[:, 0] > X[:, 1], X[:, 2] > 1]).astype(float)
    rough, smooth = KernelModel.fit_each(X, target, IMPORTANCE, BOTH)
    matrices = (
        laplacian_kernel(rough.points, gamma=1 / rough.length),
        Matern(smooth.length, nu=1.5)(smooth.points),
    )
    for model, matrix, settings in zip((rough, smooth), matrices, BOTH, strict=True):
        oracle = KernelRidge(settings.ridge, kernel="precomputed").fit(
            matrix, target - target.mean(axis=0)
        )
        expected = oracle.predict(matrix) + target.mean(axis=0)
        assert model.predict(X) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("settings", BOTH)
def test_a_walk_predicts_what_each_of_its_rows_would(settings):
    (model,) = KernelModel.fit_each(X, X[:, 0] * X[:, 1], IMPORTANCE, [settings])
    turns = np.array([[1, 2, 3, 4], [3, 1, 4, 2]])
    walks = Walks(X[:2], X[2], turns, 5)
    rows = [
        np.where(order <= step, X[2], start)
        for start, order in zip(X[:2], turns, strict=True)
        for step in range(5)
    ]
    assert model.predict_walks(walks) == pytest.approx(model.predict(np.array(rows)), rel=0.01)
