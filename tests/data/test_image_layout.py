import pytest

from labrun.data.images.layout import classes_and_parts


@pytest.mark.parametrize(
    "layout",
    [
        "{part}/{label}/1.png",
        "all/{part}/{part}/{label}/old/1.png",
        "{label}/{part}/1.png",
        "test/{part}/images/{label}/1.png",
        "{part}/{label}.1.png",
    ],
)
@pytest.mark.parametrize(
    "spellings",
    [
        ("train", "val", "test"),
        ("training_set", "validation_set", "test_set"),
        ("Training Data", "Valid Data", "Testing Data"),
        ("TrainImages", "DevImages", "TestImages"),
        ("trainset", "valset", "testset"),
        ("seg_train", "seg_val", "seg_test"),
        ("1-train", "2-val", "3-holdout"),
        ("train2017", "val2017", "test2017"),
        ("train", "val", "eval"),
        ("train", "eval", "test"),
    ],
)
def test_parts_under_their_usual_spellings(layout, spellings):
    expected = {
        layout.format(part=spelling, label=label): (label, part)
        for spelling, part in zip(spellings, ("train", "val", "test"), strict=True)
        for label in ("cat", "dog")
    }
    assert classes_and_parts(list(expected)) == list(expected.values())


@pytest.mark.parametrize(
    "expected",
    [
        {"control/1": ("control", "train"), "test/1": ("test", "train")},
        {"test1/a/1": ("test1", "train"), "test2/a/1": ("test2", "train")},
        {"bend_test/a/1": ("bend_test", "train"), "creep_test/a/1": ("creep_test", "train")},
        {"train/car/1": ("car", "train"), "train/train/1": ("train", "train"),
         "test/car/1": ("car", "test"), "test/train/1": ("train", "test")},
        {"train/valid/1": ("valid", "train"), "train/invalid/1": ("invalid", "train"),
         "test/valid/1": ("valid", "test")},
        {"train_cats/1": ("cats", "train"), "train_dogs/1": ("dogs", "train"),
         "test_cats/1": ("cats", "test")},
        {"cat/1": ("cat", "train"), "dog/1": ("dog", "train"), "test/Cat/1": ("cat", "test")},
        {"train/cat/1": ("cat", "train"), "train/dog/1": ("dog", "train"),
         "test/1": ("", "test"), "test/Cat_2": ("cat", "test"), "test/img_3": ("", "test"),
         "val/images/dog/1": ("dog", "val"), "new/1": ("new", None)},
        {"val/cat/1": ("cat", "val"), "val/dog/1": ("dog", "val")},
    ],
)  # fmt: skip
def test_classes_are_told_from_parts(expected):
    assert classes_and_parts(list(expected)) == list(expected.values())
