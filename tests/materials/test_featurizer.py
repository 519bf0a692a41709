import hashlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from matminer.featurizers import composition
from matminer.featurizers.base import MultipleFeaturizer
from pymatgen.core import Composition
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from labrun.errors import ConfigError
from labrun.materials.elements import ATOMIC_NUMBERS
from labrun.materials.featurizer import FormulaFeaturizer

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def matminer():
    return MultipleFeaturizer(
        [
            composition.Stoichiometry(),
            composition.ElementProperty.from_preset("magpie", impute_nan=False),
            composition.ValenceOrbital(props=["avg"], impute_nan=False),
            composition.IonProperty(fast=True, impute_nan=False),
        ]
    )


SYMBOLS = st.sampled_from(list(ATOMIC_NUMBERS)[:103])
AMOUNTS = st.sampled_from([1, 1, 2, 3, 4, 7, 0.05, 0.33, 0.5, 100])


@given(amounts=st.dictionaries(SYMBOLS, AMOUNTS, min_size=1, max_size=9))
@example(amounts={"Fe": 2, "O": 3})
@example(amounts={"K": 1, "Al": 1, "Si": 3, "O": 8})
@example(amounts={"He": 1})
def test_features_equal_matminers(matminer, amounts):
    formula = "".join(f"({symbol}){amount}" for symbol, amount in amounts.items())
    ours = FormulaFeaturizer(oxidation_states="pymatgen").transform([formula])[0]
    np.testing.assert_allclose(
        ours, np.array(matminer.featurize(Composition(formula)), float), rtol=1e-13
    )


def test_labels_equal_matminers(matminer):
    assert list(FormulaFeaturizer().get_feature_names_out()) == matminer.feature_labels()


def test_course_table_is_the_notebooks_to_the_bit(course_data):
    formulas = pd.read_excel(course_data / "Supercon_data_clean.xlsx", engine="calamine").Components
    table = FormulaFeaturizer(final_y_is_yttrium=True, on_error="nan").transform(formulas)
    complete = table[~np.isnan(table).any(axis=1)].astype("<f4")
    assert complete.shape == (12914, 145)
    assert hashlib.sha256(complete.tobytes()).hexdigest() == (
        "5de5831eb1ebeed78cf1e7a3a11f5fcfddd4818a728dd1af0d52bc87098993bd"
    )


def test_works_in_a_users_pipeline():
    formulas = pd.DataFrame({"formula": ["NaCl", "MgO", "Fe2O3", "Al2O3"]})
    pipeline = clone(make_pipeline(FormulaFeaturizer(), Ridge())).set_output(transform="pandas")
    pipeline.fit(formulas, [1, 2, 3, 4])
    assert pipeline.predict(formulas) == pytest.approx([1, 2, 3, 4], abs=0.01)
    assert pipeline[-1].feature_names_in_[0] == "0-norm"


def test_an_unreadable_formula_raises_or_gives_gaps():
    with pytest.raises(ValueError, match="'YBCO': an acronym"):
        FormulaFeaturizer().transform(["NaCl", "YBCO"])
    gaps = np.isnan(FormulaFeaturizer(on_error="nan").transform(["NaCl", "YBCO"]))
    assert not gaps[0].any() and gaps[1].all()


@given(st.dictionaries(SYMBOLS, AMOUNTS, min_size=1, max_size=6), st.sampled_from([2, 0.1, 7]))
def test_chemistry_and_fractions_ignore_order_and_scale(amounts, factor):
    written = "".join(f"({symbol}){amount}" for symbol, amount in amounts.items())
    other = "".join(f"({symbol}){amount * factor}" for symbol, amount in reversed(amounts.items()))
    table = FormulaFeaturizer(("chemistry", "fractions")).transform([written, other])
    np.testing.assert_allclose(*table, atol=1e-7)


def test_chemistry_of_known_compounds():
    featurizer = FormulaFeaturizer(("chemistry",)).set_output(transform="pandas")
    table = featurizer.transform(["La1.85Sr0.15CuO4", "YBa2Cu3O6.5", "Al2O3", "NbO2"])
    assert table["transition metal valence"].tolist() == pytest.approx([2.15, 2, -2, 4])
    assert table["charge imbalance"][2] == 0 and table["odd electron count"][2:].tolist() == [0, 1]


def test_any_matminer_featurizer_by_name():
    table = FormulaFeaturizer((), ("BandCenter", "OxidationStates")).transform(["Fe2O3"])
    assert table[0, :3].tolist() == [
        *composition.BandCenter().featurize(Composition("Fe2O3")),
        -2,
        3,
    ]
    with pytest.raises(ConfigError, match="Did you mean BandCenter"):
        FormulaFeaturizer((), ("BandCentre",)).transform(["Fe2O3"])
