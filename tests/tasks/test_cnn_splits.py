import shutil

import numpy as np
import pytest
from PIL import Image

from labrun.config.composing import compose
from labrun.errors import DataError
from labrun.models.networks.fitting import Runtime
from labrun.progress import Progress
from tests.support import result_of
from tests.tasks.test_cnn import TINY

SIZES = {"training_set": 6, "validation_set": 2, "test_set": 3}


@pytest.fixture
def folder(tmp_path):
    rng = np.random.default_rng(0)
    for part, count in SIZES.items():
        for label in ("cat", "dog"):
            (tmp_path / part / label).mkdir(parents=True)
            for number in range(count):
                picture = Image.fromarray(rng.integers(200, size=(12, 12), dtype="u1"))
                picture.resize((48, 48)).save(tmp_path / part / label / f"{number}.png")
    return tmp_path


@pytest.fixture
def fits(monkeypatch):
    """Each fit's training and validation rows. In name order, 0-5 are test and 18-21 are val."""
    seen, fit = [], Runtime.fit

    def record(self, build, pixels, targets, rows, validation_rows, *others):
        seen.append((set(rows), set(() if validation_rows is None else validation_rows)))
        return fit(self, build, pixels, targets, rows, validation_rows, *others)

    monkeypatch.setattr(Runtime, "fit", record)
    return seen


def on(folder, *overrides):
    return [*TINY, "train.epochs=1", "dataset=images", f"dataset.path={folder}", *overrides]


def parts_tested(result):
    return result.tables["predictions.csv"].image.str.split("/").str[0].value_counts().to_dict()


@pytest.mark.parametrize("overrides", [[], ["split=given", "train.patience=2"]])
def test_the_folders_are_the_split(folder, fits, overrides):
    result = result_of(*on(folder, *overrides))
    assert result.tags["split"] == "given" and parts_tested(result) == {"test_set": 6}
    assert result.asides == [
        "2 classes: cat (11), dog (11).",
        "Split: given (train 12, val 4, test 6).",
    ]
    compose(on(folder, *overrides)).task.validate(Progress(), 5)
    assert fits == [(set(range(6, 18)), set(range(18, 22)))] * 2


@pytest.mark.parametrize(
    ("override", "split", "tested"),
    [
        ("split.test_size=0.4", "holdout", 8),
        ("split=holdout", "holdout", 4),
        ("split=kfold", "kfold", 22),
    ],
)
def test_asking_for_another_split_pools_the_folders(folder, override, split, tested):
    result = result_of(*on(folder, override))
    assert (result.tags["split"], len(result.tables["predictions.csv"])) == (split, tested)


def test_a_val_folder_that_is_tested_is_not_watched(folder, fits):
    shutil.rmtree(folder / "test_set")
    result = result_of(*on(folder, "train.patience=2"))
    assert parts_tested(result) == {"validation_set": 4}
    assert "the val folder is tested" in result.asides[1]
    ((trained, watched),) = fits
    assert watched and trained | watched == set(range(12))


def test_a_copy_of_a_held_out_picture_is_left_out(folder, fits):
    for source, copy in [
        ("test_set/cat/0.png", "training_set/dog/x.jpg"),
        ("validation_set/cat/0.png", "training_set/dog/y.jpg"),
        ("test_set/cat/1.png", "validation_set/dog/z.jpg"),
    ]:
        Image.open(folder / source).resize((40, 40)).save(folder / copy)
    result = result_of(*on(folder))
    assert fits == [(set(range(6, 18)), set(range(20, 24)))]
    assert parts_tested(result) == {"test_set": 6} and len(result.tables["copies.csv"]) == 6
    assert result.tables["rejected_rows.csv"].value.str[-5:].tolist() == ["x.jpg", "y.jpg", "z.jpg"]
    assert "because a copy is held out: 3" in result.notes[-1]


def test_a_given_split_that_cannot_work_says_why(folder):
    with pytest.raises(DataError, match="split=given needs pictures in a train folder"):
        result_of(*on(folder / "training_set", "split=given"))
    (folder / "test_set/cat").rename(folder / "test_set/cats")
    with pytest.raises(
        DataError, match="class cats, but the training pictures' classes are cat, d"
    ):
        result_of(*on(folder))
    shutil.rmtree(folder / "test_set")
    shutil.copytree(folder / "training_set", folder / "test_set")
    with pytest.raises(DataError, match="Every training picture has a copy"):
        result_of(*on(folder))
