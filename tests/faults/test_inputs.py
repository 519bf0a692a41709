"""Data that cannot be learned from, and input past each stated limit."""

import contextlib
import struct
import time
import zipfile

import pandas as pd
import psutil
import pytest
from PIL import Image

from tests.support import kill_all, one_message

PROPERTY = ["task=property", "dataset.path=t.csv", "dataset.target=y"]
MOST_BYTES, MOST_SECONDS = 1.5e9, 60


def rows(targets):
    return "x,y\n" + "".join(f"{number * 0.7},{target}\n" for number, target in enumerate(targets))


@pytest.mark.parametrize(
    ("table", "overrides", "message"),
    [
        (rows([2.5] * 30), PROPERTY, "nothing to learn"),
        (rows(["metal"] * 30), PROPERTY, "nothing to learn"),
        (rows([1.5, 2.5, 3.5]), PROPERTY, "too few for 5 folds"),
        (
            rows(["inf", "-inf", "1e999"] * 10),
            [*PROPERTY, "dataset.kind=regression"],
            "30 because the target is not one number",
        ),
        (
            "",
            ["experiment=digits", "dataset.n_rows=100", "train.optimizer=sgd", "train.lr=1e30"],
            "diverged",
        ),
    ],
    ids=["constant target", "one class", "too few rows", "infinite values", "diverging loss"],
)
def test_data_that_cannot_be_learned_from(project, request, table, overrides, message):
    project.write("t.csv", table)
    done = project.command("train", *overrides, f"tracking.experiment={request.node.callspec.id}")
    assert message in one_message(done)
    (run,) = project.runs(request.node.callspec.id)
    assert run.info.status == "FAILED" and message in run.data.tags["labrun.error"]


def large_file(file):
    with file.open("wb") as stream:
        stream.truncate(600_000_000)


def workbook_that_claims_3_gb(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "x")
    content = bytearray(file.read_bytes())
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 24, 3_000_000_000)
    file.write_bytes(content)


def large_pictures(file):
    for name in ("cat", "dog"):
        (file.parent / "large").mkdir(exist_ok=True)
        Image.new("1", (9_000, 9_000)).save(file.parent / "large" / f"{name}-1.png")


def formulas(text):
    return lambda file: pd.DataFrame({"formula": text, "y": [1.5, 2.5, 3.5]}).to_csv(
        file, index=False
    )


LIMITS = {
    "bytes": (large_file, PROPERTY, "limit of 500 MB"),
    "unpacked": (workbook_that_claims_3_gb, PROPERTY, "limit of 2 GB"),
    "rows": (
        lambda file: file.write_text("x,y\n" + "1,2\n" * 2_000_001),
        PROPERTY,
        "2,000,000 rows",
    ),
    "columns": (
        lambda file: file.write_text("x," * 5_000 + "y\n" + "1," * 5_000 + "2\n"),
        PROPERTY,
        "5,000 columns",
    ),
    "formulas": (
        formulas(
            [
                "H" * 100_000,
                "(" * 11 + "H" + ")2" * 11,
                "HHeLiBeBCNOFNeNaMgAlSiPSClArKCaScTiVCrMnFeCoNiCuZnGa",
            ]
        ),
        [*PROPERTY, "dataset.formula=formula"],
        "longer than 1000 characters; 1 because brackets are nested more than 10 deep; 1 because it has more than 30",
    ),
    "pixels": (
        large_pictures,
        ["task=cnn", "dataset=images", "dataset.path=large"],
        "80,000,000 pixels",
    ),
    "jobs": (None, ["-m", "seed=range(0,1000000000)"], "100,000"),
    "candidates": (
        lambda file: file.write_text("x,y\n" + "1.5,2\n" * 500_001),
        ["task=suggest", "dataset.path=t.csv", "dataset.target=y"],
        "500,000",
    ),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_input_past_a_limit_is_refused_within_a_cap(project, limit):
    write, overrides, message = LIMITS[limit]
    if write:
        write(project.folder / "t.csv")
    process, deadline = project.start("train", *overrides), time.monotonic() + MOST_SECONDS
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            if (
                psutil.Process(process.pid).memory_info().rss > MOST_BYTES
                or time.monotonic() > deadline
            ):
                kill_all(process)
                pytest.fail("it went past the cap")
        time.sleep(0.05)
    process.stderr = process.communicate()[1]
    assert message in one_message(process)
