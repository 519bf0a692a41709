import numpy as np
import pandas as pd
import pytest

from labrun.config.composing import compose
from labrun.data.alloy import ElementAmount
from labrun.materials.featurizer import FormulaFeaturizer
from labrun.models.stored import _load_pyfunc
from labrun.progress import Progress
from labrun.tasks.supervised.prepare import prepare
from tests.support import result_of

rng = np.random.default_rng(0)
CR, NI, C, Y = (rng.uniform(*span, 30).round(2) for span in [(5, 20), (1, 9), (0.1, 1), (1, 99)])
FE = (100 - CR - NI - C).round(2)
STEELS = [f"Fe-{cr}Cr-{ni}Ni-{c}C" for cr, ni, c in zip(CR, NI, C, strict=True)]
PLAIN = [f"Fe{fe}Cr{cr}Ni{ni}C{c}" for fe, cr, ni, c in zip(FE, CR, NI, C, strict=True)]


@pytest.fixture
def settings(tmp_path):
    def of(columns):
        pd.DataFrame({**columns, "strength": Y}).to_csv(tmp_path / "t.csv", index=False)
        table = [f"dataset.path={tmp_path / 't.csv'}", "dataset.target=strength"]
        return ["task=property", "features=fractions", *table]

    return of


def prepared(*settings):
    task = compose(settings).task
    return prepare(task.dataset, task.features, Progress())


def assert_steels(features, formulas):
    expected = FormulaFeaturizer(("fractions",)).transform(formulas)
    np.testing.assert_allclose(features.iloc[:, :118], expected, atol=1e-12)


@pytest.mark.parametrize(
    ("columns", "more"),
    [
        ({"alloy": STEELS}, []),
        ({"Composition (wt%)": PLAIN}, []),
        ({"formula": PLAIN}, ["dataset.amounts=weight"]),
        ({"Fe": FE, "Cr": CR, "Ni": NI, "C": C}, ["dataset.amounts=weight"]),
        ({"Fe (wt%)": FE, "Cr (wt%)": CR, "wt% Ni": NI, "C (ppm)": C * 1e4}, []),
        ({"Fe": "bal.", "Cr": CR, "Ni": NI, "C": C}, []),
        ({"Fe": ["Bal.", *FE[1:]], "Cr": CR, "Ni": NI, "C": C}, []),
        ({"Fe": [FE[0], *["bal"] * 29], "Cr": CR, "Ni": NI, "C": C}, []),
        ({"C": C, "Cr": CR, "Ni": NI}, []),
        ({"FE (WT%)": FE, "CR (WT%)": CR, "WT% NI": NI, "C (PPM)": C * 1e4}, []),
        ({"c": C, "cr": CR, "ni": NI}, []),
        ({"Fe（wt％）": FE, "Cr（wt％）": CR, "Ni（wt％）": NI, "C（wt％）": C}, []),
        ({"Fe (wt%) (%)": FE, "Cr (wt%) (%)": CR, "Ni (wt%) (%)": NI, "C (wt%) (%)": C}, []),
    ],
)
def test_amounts_by_weight_become_atoms(settings, columns, more):
    assert_steels(prepared(*settings(columns), *more).samples.inputs, STEELS)


@pytest.mark.parametrize(
    ("columns", "more"),
    [
        ({"alloy (at%)": STEELS}, []),
        ({"alloy": STEELS}, ["dataset.amounts=atoms"]),
        ({"Fe": FE, "Cr": CR, "Ni": NI, "C": C, "Mo": [0, *[None] * 29]}, []),
    ],
)
def test_amounts_in_atoms_stay_so(settings, columns, more):
    assert_steels(prepared(*settings(columns), *more).samples.inputs, PLAIN)


@pytest.mark.parametrize(
    ("columns", "symbols"),
    [
        ({"C": C, "P": NI, "V": CR}, []),
        ({"CO (%)": CR, "NO (%)": NI, "n": C}, []),
        ({"Fe (%)": FE, "Ni (%)": NI, "CO (%)": C}, ["Fe", "Ni"]),
        ({"Re": FE, "Pr": C, "Tc": NI}, []),
        ({"Fe": FE, "P (GPa)": C}, []),
        ({"Fe": FE, "Cr": CR, "Ni": NI, "C": C, "P": NI[::-1] * 3}, ["Fe", "Cr", "Ni", "C"]),
        ({"Cr (wt%)": CR, "Ni (wt%)": NI, "V": C}, ["Cr", "Ni"]),
        ({"Cr": CR, "Ni": NI, "V": C, "K": FE * 9, "P": FE / 2}, ["Cr", "Ni", "V"]),
        ({"C": FE, "H": CR, "N": NI, "O": C}, ["C", "H", "N", "O"]),
    ],
)
def test_a_symbol_may_stand_for_something_else(settings, columns, symbols):
    inputs = (
        compose([*settings(columns), f"dataset.inputs={list(columns)}"])
        .task.dataset.load()
        .layout.inputs
    )
    assert [each.symbol for each in inputs.of_kind(ElementAmount)] == symbols
    assert set(inputs.columns) == set(columns)


@pytest.mark.parametrize(
    "columns", [{"Composition (wt%)": PLAIN}, {"Fe": "bal.", "Cr": CR, "Ni": NI, "C": C}]
)
def test_a_stored_model_reads_alloys_as_in_training(settings, columns, tmp_path):
    result = result_of(*settings(columns), "model.n_estimators=3", "shap.enabled=false")
    result.model.save(tmp_path)
    model = _load_pyfunc(str(tmp_path))
    np.testing.assert_allclose(model.describe_file(tmp_path / "t.csv", None).predicted, Y, 1e-6)
    np.testing.assert_allclose(model.predict(model.input_example()), Y[:3], 1e-6)


def test_impossible_amounts_are_rejected(settings):
    columns = {"Fe": "bal.", "Cr": [-1, 99.9, *CR[2:]], "Ni": NI, "C": C}
    reasons = {reason for *_, reason in prepared(*settings(columns)).samples.rejections}
    assert reasons == {"Cr is negative", "the additions sum to more than 100%"}
