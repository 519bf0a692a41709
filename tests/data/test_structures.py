import gzip
import json

import numpy as np
import pandas as pd
import pytest
from pymatgen.core import Lattice, Structure

from labrun.config.composing import compose
from labrun.errors import DataError
from labrun.models.stored import _load_pyfunc
from labrun.progress import Progress
from labrun.tasks.supervised.prepare import prepare
from tests.support import result_of

QUICK = ["task=property", "model.n_estimators=5"]


def binary(metal, lattice, place):
    return Structure(lattice, [metal, "Cl"], [[0, 0, 0], place])


CRYSTALS = [
    crystal
    for size, metal in zip(
        np.linspace(2.5, 3.2, 6), ["Li", "Na", "Ag", "K", "Rb", "Cs"], strict=True
    )
    for crystal in (
        binary(metal, Lattice.cubic(1.2 * size), [0.5] * 3),
        binary(metal, Lattice(size * (1 - np.eye(3))), [0.5] * 3),
    )
]
IDS = [f"c{i}" for i in range(len(CRYSTALS))]
Y = [round(crystal.volume, 2) for crystal in CRYSTALS]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data" / "cifs").mkdir(parents=True)
    for name, crystal in zip(IDS, CRYSTALS, strict=True):
        crystal.to(f"data/cifs/{name}.cif")


def table(cells, y=Y, file="data/t.csv", **more):
    pd.DataFrame({"crystal": cells, "y": y, **more}).to_csv(file, index=False)
    return [f"dataset.path={file}", "dataset.target=y"]


def prepared(*settings):
    task = compose([*QUICK, *settings]).task
    return prepare(task.dataset, task.features, Progress()).samples


def test_every_way_to_give_structures_has_the_same_features():
    rows = [[crystal.as_dict(), y] for crystal, y in zip(CRYSTALS, Y, strict=True)]
    with gzip.open("t.json.gz", "wt") as stream:
        json.dump({"index": IDS, "columns": ["structure", "y"], "data": rows}, stream)
    expected = prepared("dataset.path=t.json.gz")
    assert list(expected.names[:3]) == ["LiCl", "LiCl", "NaCl"]
    assert {"density", "mean coordination", "Na fraction"} < set(expected.inputs)
    for cells, more in [
        (IDS, ["dataset.structures=data/cifs"]),
        (IDS, ["dataset.structure=crystal", "dataset.structures=cifs"]),
        ([f"cifs/{name}.cif" for name in IDS], ["dataset.structure=crystal"]),
        ([crystal.to(fmt="cif") for crystal in CRYSTALS], []),
        ([json.dumps(crystal.as_dict()) for crystal in CRYSTALS], []),
    ]:
        np.testing.assert_allclose(
            prepared(*table(cells), *more).inputs, expected.inputs, atol=1e-5
        )


def test_the_features_can_be_chosen():
    settings = [*table(IDS, formula=[c.formula for c in CRYSTALS]), "dataset.structures=cifs"]
    both = prepared(*settings).inputs
    assert "density" not in prepared(*settings, "features=rich").inputs
    assert sorted(prepared(*settings, "dataset.formula=formula").inputs) == sorted(both)
    added = prepared(*settings, "features.matminer=[DensityFeatures]").inputs
    np.testing.assert_allclose(added["DensityFeatures: vpa"], both["volume per atom"])
    with pytest.raises(DataError, match=r"need a dataset\.structure"):
        prepared(*settings[:2], "features.matminer=[DensityFeatures]")


def test_one_crystal_in_two_cells_is_one_material_and_polymorphs_are_two():
    (CRYSTALS[0] * (2, 1, 3)).to("data/cifs/big.vasp", fmt="poscar")
    twins = prepared(*table([*IDS, "big"], [*Y, 1]), "dataset.structures=cifs").twins
    assert twins.iloc[0] == twins.iloc[-1] and twins.nunique() == len(CRYSTALS)


def test_a_bad_file_is_a_rejected_row_and_changes_the_checksum(tmp_path):
    settings = [*table([*IDS[:-2], "lost", None]), "dataset.structures=cifs"]
    dataset = compose([*QUICK, *settings]).task.dataset
    before = dataset.files_checksum()
    (tmp_path / "data/cifs/c0.cif").write_text("data_empty\n")
    samples = prepared(*settings)
    assert before != dataset.files_checksum() == samples.source.sha256
    assert [(row, reason) for row, _, reason in sorted(samples.rejections)] == [
        (2, "it is not CIF, POSCAR, extended XYZ or pymatgen's JSON"),
        (12, "no structure file has that name"),
        (13, "the structure is empty"),
    ]


def test_a_stored_model_predicts_for_tables_folders_and_objects(tmp_path):
    result_of(*QUICK, *table(IDS), "dataset.structures=cifs").model.save(tmp_path)
    model = _load_pyfunc(str(tmp_path))
    np.testing.assert_allclose(model.predict(pd.DataFrame({"crystal": CRYSTALS})), Y, 1e-6)
    np.testing.assert_allclose(model.predict(model.input_example()), Y[:3], 1e-6)
    np.testing.assert_allclose(model.describe_file("data/t.csv", None).predicted, Y, 1e-6)

    new = tmp_path / "new"
    new.mkdir()
    CRYSTALS[5].to(str(new / "c0.cif"))
    binary("Tl", Lattice.cubic(5), [0.5] * 3).to(str(new / "c1.cif"))
    (new / "c2.cif").write_text("")
    answers = model.describe_file(new, None)
    assert answers.predicted[1] == pytest.approx(Y[5]) and answers.outside_domain[1] == ""
    assert answers.outside_domain[2].startswith("unseen element Tl; volume per atom outside")
    assert "not CIF" in answers.problem[3]

    # The new table's ids are not mixed with those of the training files.
    table(["c0", "c7"], None, "new/t.csv")
    answers = model.describe_file(new / "t.csv", None)
    assert answers.predicted[2] == pytest.approx(Y[5]) and "no structure" in answers.problem[3]


def test_a_search_chooses_among_structures():
    settings = [*table(IDS, [*Y[:8], *[None] * 4]), "dataset.structures=cifs", "sl.batch_size=2"]
    suggestions = result_of("task=suggest", *settings).tables["suggestions.csv"]
    assert len(suggestions) == 2 and set(suggestions.crystal) <= set(IDS[8:])


@pytest.mark.parametrize(
    "words",
    [["task=property"], ["task=property", "model=auto"], ["experiment=campaign"], ["task=suggest"]],
)
def test_the_geometry_is_used_by_default(words):
    task = compose([*words, *table(IDS), "dataset.structures=cifs"]).task
    assert "density" in prepare(task.dataset, task.features, Progress()).samples.inputs
