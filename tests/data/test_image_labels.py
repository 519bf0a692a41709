import numpy as np
import pandas as pd
import pytest
from PIL import Image

from labrun.data.images.config import Preparation
from labrun.data.images.datasets import ImageFolder
from labrun.data.images.prepared import prepare_images
from labrun.errors import LabrunError


@pytest.fixture
def read(tmp_path):
    def read(names, table=None, **settings):
        for seed, name in enumerate(names):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            noise = np.random.default_rng(seed).integers(256, size=(8, 8), dtype=np.uint8)
            Image.fromarray(noise).save(tmp_path / name)
        if table:
            (tmp_path / "labels.csv").write_text(table, encoding="utf-8")
            settings["labels"] = str(tmp_path / "labels.csv")
        return ImageFolder(path=str(tmp_path), **settings).images()

    return read


def labels(collection):
    return {picture.name: picture.label for picture in collection.pictures}


@pytest.mark.parametrize("cell", ["b/Two.png", "two.PNG", "Two", r"C:\data\b\Two.png", "./b/Two"])
def test_a_picture_is_found_however_its_name_is_written(read, cell):
    collection = read(["a/1.png", "b/Two.png"], f"Size (µm);File\n1,5;1.png\n2,25;{cell}\n")
    assert labels(collection) == {"a/1.png": 1.5, "b/Two.png": 2.25}
    assert collection.quantity.label in ("Size (µm)", "Size (μm)")


def test_a_workbook_may_hold_names_as_numbers(read, tmp_path):
    pd.DataFrame({"id": [7, 8], "phase": ["Pearlite", "none"]}).to_excel(
        tmp_path / "l.xlsx", index=False
    )
    collection = read(["007.png", "008.png"], labels=str(tmp_path / "l.xlsx"))
    assert labels(collection) == {"007.png": "Pearlite", "008.png": "none"}


def test_row_numbers_are_not_taken_for_file_names(read):
    collection = read(["1.png", "2.png"], "no,file,hv\n1,2.png,200\n2,1.png,100\n", target="hv")
    assert labels(collection) == {"1.png": 100, "2.png": 200}


def test_what_cannot_be_matched_is_set_aside_with_the_reason(read):
    table = "file,hv\na,1.5\nb,2\nb,3\nc,\nz,4\ne,5\ne,5\n"
    collection = read([f"{name}.png" for name in "abcde"], table)
    assert labels(collection) == {"a.png": 1.5, "e.png": 5}
    assert {name: reason for _, name, reason in collection.rejections} == {
        "b.png": "its rows disagree on hv",
        "c.png": "its hv is not readable",
        "d.png": "labels.csv has no row for it",
        "z": "the table names a picture that is missing",
    }


def test_a_changed_label_changes_the_checksum(read):
    first, second = (read(["a.png", "b.png"], f"file,hv\na,{hv}\nb,9\n") for hv in (2, 3))
    assert first.source.sha256 != second.source.sha256


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        ("file,hv\n1.png,2\n", {}, "could mean a/1.png and b/1.png"),
        ("file,hv\nx.png,7\n", {}, "None of the columns"),
        ("file,hv,size\na/1,2.5,3.1\nb/1,4.5,1.2\n", {}, "dataset.target"),
        ("before,after,hv\na/1,b/1,3\nb/1,a/1,4\n", {}, "dataset.image"),
        ("file,hv\na/1,2\nb/1,4\n", {"group": "melt"}, "no filled column"),
        ("file,hv\na/1,\nb/1,\n", {"target": "hv"}, "is empty"),
        (None, {"group": "(S"}, "no regular expression"),
        (None, {"target": "hv"}, "dataset.labels=FILE"),
    ],
)
def test_doubt_is_an_error(read, table, settings, message):
    with pytest.raises(LabrunError, match=message):
        read(["a/1.png", "b/1.png"], table, **settings)


@pytest.mark.parametrize("group", [r"^(S\d+)_", r"s\d+", "Specimen", None])
def test_a_specimen_stays_on_one_side(read, group):
    names = [f"{kind}/S{specimen}_{kind}.png" for specimen in range(10) for kind in "abc"]
    rows = "".join(f"{name},{name[2:4]},{name[0]}\n" for name in names)
    table = None if group and "\\" in group else "file,specimen,phase\n" + rows
    images = prepare_images(read(names, table, group=group), Preparation(8, False), lambda: None)
    specimens = np.array([picture.name[2:4] for picture in images.pictures])
    rows = images.rows
    for fold in [rows.hold_out(0.2, True, 0), *rows.deal(5, True, 0), *rows.by_family(5, 0)]:
        assert len(fold.test) == 6 and not set(specimens[fold.train]) & set(specimens[fold.test])
