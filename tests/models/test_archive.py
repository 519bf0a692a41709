import sys
import threading
from collections import OrderedDict

import numpy as np
import pytest
import scipy.special
import skops.io
from hypothesis import given
from hypothesis import strategies as st
from sklearn import ensemble, gaussian_process, linear_model, neighbors, svm
from sklearn.compose import TransformedTargetRegressor
from sklearn.gaussian_process.kernels import Matern, WhiteKernel

from labrun.errors import LabrunError, SetupError
from labrun.models import archive
from labrun.models.trees.estimators import ExtraTreesRegressor

X = np.random.default_rng(0).random((300, 5))
Y = X.sum(axis=1) / 5
HASHABLE = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary()
)
VALUES = st.recursive(
    HASHABLE,
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(HASHABLE, inner)
        | st.frozensets(HASHABLE)
    ),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("archive") / "model"


def reloaded(value, file):
    archive.dump({"value": value}, file)
    return archive.load(file, set())["value"]


@given(VALUES)
def test_plain_values_come_back_equal(file, value):
    assert reloaded(value, file) == value


def test_numpy_values_keep_their_types(file):
    ragged = np.array([None, "a", [1, 2], np.nan], object).reshape(2, 2)
    values = [
        ragged,
        np.float32(2),
        np.str_("é"),
        np.array(3),
        X.T,
        np.dtype("f4"),
        np.float64,
        slice(1, 2),
        OrderedDict(a=1),
    ]
    assert repr(reloaded(values, file)) == repr(values)
    first, second = reloaded([X, X], file)
    assert first is second and first.flags.writeable


@pytest.mark.parametrize(
    "estimator",
    [
        svm.SVR(),
        neighbors.KNeighborsRegressor(),
        ensemble.GradientBoostingRegressor(n_estimators=2),
        ensemble.HistGradientBoostingRegressor(max_iter=2),
        ensemble.VotingRegressor([("ridge", linear_model.Ridge())]),
        gaussian_process.GaussianProcessRegressor(Matern() + WhiteKernel(), optimizer=None),
        TransformedTargetRegressor(func=scipy.special.logit, inverse_func=scipy.special.expit),
        TransformedTargetRegressor(func=np.log, inverse_func=np.exp),
    ],
)
def test_scikit_learns_estimators_need_no_trust(estimator, file):
    assert reloaded(estimator.fit(X, Y), file).predict(X).tolist() == estimator.predict(X).tolist()


def test_a_forest_takes_under_a_quarter_of_scikit_learns_room(file):
    archive.dump({"forest": ExtraTreesRegressor(20).fit(X, Y)}, file)
    assert file.stat().st_size < len(skops.io.dumps(ensemble.ExtraTreesRegressor(20).fit(X, Y))) / 4


@pytest.mark.parametrize("function", [print, np.save])
def test_other_functions_need_trust(function, file):
    with pytest.raises(SetupError, match=f"LABRUN_TRUST=.*{function.__name__}$"):
        reloaded(function, file)


@pytest.fixture
def in_script(monkeypatch):
    kind = type("Mine", (linear_model.Ridge,), {"__module__": "__main__"})
    monkeypatch.setattr(sys.modules["__main__"], "Mine", kind, raising=False)
    return kind()


def test_what_could_not_be_loaded_is_not_written(in_script, tmp_path):
    class Local: ...

    circle = []
    circle.append(circle)
    for value, cause in [
        (in_script, r"import __main__\.Mine"),
        (Local(), "import .*Local"),
        (lambda: 0, "import .*lambda"),
        (threading.Lock(), "lock"),
        (circle, "contains itself"),
    ]:
        with pytest.raises(LabrunError, match=f"cannot be stored.*{cause}"):
            archive.dump({"value": value}, tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_format_1_with_a_scripts_class_loads_only_in_that_script(in_script, file, monkeypatch):
    skops.io.dump({"value": in_script}, file)
    monkeypatch.setenv("LABRUN_TRUST", "__main__.Mine")
    assert type(archive.load(file, set())["value"]) is type(in_script)
    monkeypatch.delattr(sys.modules["__main__"], "Mine")
    for trusted in ("__main__.Mine", ""):
        monkeypatch.setenv("LABRUN_TRUST", trusted)
        with pytest.raises(SetupError, match="defined in a script"):
            archive.load(file, set())


def test_a_trusted_module_that_is_gone_is_named(file, tmp_path, monkeypatch):
    (tmp_path / "short_lived.py").write_text("class Mine: ...\n")
    monkeypatch.syspath_prepend(tmp_path)
    archive.dump({"value": __import__("short_lived").Mine()}, file)
    monkeypatch.undo()
    del sys.modules["short_lived"]
    monkeypatch.setenv("LABRUN_TRUST", "other.Class, short_lived.Mine")
    with pytest.raises(SetupError, match=r"needs short_lived\.Mine, which cannot be imported"):
        archive.load(file, set())
