import json
import struct
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import tifffile
import torch
from PIL import Image
from torchvision import datasets

from labrun.config.composing import compose
from labrun.data.images import prepared
from labrun.errors import DataError, LabrunError
from labrun.models.networks import fitting, stored
from labrun.models.networks.config import ConvNet
from labrun.progress import Progress
from labrun.tasks.cnn.experiment import Experiment
from tests.support import free_port, result_of

TINY = [
    "task=cnn",
    "prepare.size=16",
    "model.hidden=16",
    "train.threads=1",
    "train.batch_size=4",
    "shap.enabled=false",
]


class Interrupting(Progress):
    def step(self, number, metrics):
        if number == 3:
            raise KeyboardInterrupt


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("pictures"), np.random.default_rng(0)
    for number in range(20):
        rgb = rng.integers(100, size=(20, 20, 3), dtype=np.uint8)
        rgb[..., number % 2] += 150
        Image.fromarray(rgb).save(folder / f"{('red', 'green')[number % 2]}-{number}.png")
    return ["dataset=images", f"dataset.path={folder}"], folder


def test_a_run_on_a_folder_logs_a_model_that_takes_files(project, pictures):
    overrides, folder = pictures
    run = project.run(*TINY[:-1], *overrides, "train.lr=0.05", "device=cpu")
    stored = project.client.get_run(run.run_id)
    assert (stored.data.metrics["test/accuracy"], stored.data.tags["device"]) == (1, "cpu")
    assert len(project.client.get_metric_history(run.run_id, "train/accuracy")) == 20
    assert {"accuracy", "confusion", "contact_sheet", "shap/maps"} <= set(run.figures)
    assert "Only 4 pictures were tested" in run.result.notes[0]
    assert run.tables["shap/maps"].shap.abs().sum() > 0
    answers = run.tables["predictions"]
    files = [str(folder / name) for name in answers.image]
    model = project.load_model(run.run_id)
    assert model.predict(files).tolist() == answers.predicted.tolist()
    assert model.get_raw_model().predict_proba(files).red.tolist() == pytest.approx(
        answers["p(red)"].tolist(), abs=1e-5
    )
    (folder / "a broken one.png").write_text("no picture")
    described = run.model.describe(folder).set_index("image")
    assert described.predicted[answers.image].tolist() == answers.predicted.tolist()
    assert described[described.problem != ""].predicted.isna().to_dict() == {
        "a broken one.png": True
    }
    for name in ("a broken one.png", answers.image[0]):
        assert len(run.model.describe(folder / name)) == 1


def test_the_twin_pichus_are_never_parted(course_data):
    task = compose(["task=cnn"]).task
    images = Experiment.load(task, Progress()).images
    for seed in range(30):
        for fold in [*task.split.folds(images.rows, seed), *images.rows.deal(5, True, seed)]:
            tested = {images.pictures[row].name for row in fold.test}
            assert ("pichu-2.png" in tested) == ("pichu-4.png" in tested)
        assert set(images.rows.classes[task.split.folds(images.rows, seed)[0].test]) == {0, 1}


def test_the_digits_recipe_reaches_98_percent():
    assert (
        result_of("experiment=digits", "shap.enabled=false", "train.threads=1").metrics[
            "test/accuracy"
        ]
        >= 0.98
    )


def test_an_interrupted_training_resumes_to_the_same_result(pictures, monkeypatch):
    monkeypatch.setattr(fitting, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    settings = [
        "train.epochs=6",
        "train.optimizer=adam",
        "train.patience=4",
        "train.augment=[flip,shift,rotate,colour]",
    ]
    task = compose([*TINY, *pictures[0], *settings]).task
    whole, resumed = Progress(), Progress()
    expected = task.run(whole)
    with pytest.raises(KeyboardInterrupt):
        task.run(Interrupting())
    result = task.run(resumed)
    assert result.tags["resumed_after_epoch"] == "3" and "resumed_after_epoch" not in expected.tags
    assert resumed.history == whole.history
    assert result.tables["predictions.csv"].equals(expected.tables["predictions.csv"])


def test_a_checkpoint_is_not_used_after_a_change_of_code(pictures, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_layers.py").write_text("WIDTH = 1")
    (tmp_path / "my_network.py").write_text(
        "import my_layers\nfrom labrun.models.networks.config import ConvNet\n"
        "class Mine(ConvNet): pass"
    )
    from my_network import Mine

    task = replace(compose([*TINY, *pictures[0], "train.epochs=4"]).task, model=Mine([4], 3, 8))
    for width, resumes in ((1, True), (2, False)):
        with pytest.raises(KeyboardInterrupt):
            task.run(Interrupting())
        (tmp_path / "my_layers.py").write_text(f"WIDTH = {width}")
        assert ("resumed_after_epoch" in task.run(Progress()).tags) == resumes


def test_a_failed_compilation_says_how_to_go_on(pictures, monkeypatch):
    def no_compiler(graph, inputs):
        raise RuntimeError("No working C++ compiler")

    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=no_compiler))
    with pytest.raises(LabrunError, match=r"train\.compile=true failed .* Try without it"):
        result_of(*TINY, *pictures[0], "train.compile=true")


def test_a_stored_network_scales_deep_pictures_as_in_training(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(10):
        name, white = [("dark", 500), ("bright", 4096)][number % 2]
        tifffile.imwrite(
            tmp_path / f"{name}{number}.tif", rng.integers(white, size=(16, 16), dtype="u2")
        )
    folder = ["dataset=images", f"dataset.path={tmp_path}"]
    result = result_of(*TINY, *folder, "prepare.equalize=false", "train.epochs=1")
    result.model.save(tmp_path)
    answers = result.tables["predictions.csv"]
    files = [tmp_path / name for name in answers.image]
    chances = stored._load_pyfunc(tmp_path).predict_proba(files)
    assert chances.dark.tolist() == pytest.approx(answers["p(dark)"].tolist(), abs=1e-6)

    description = json.loads((tmp_path / "network.json").read_text())
    del description["ranges"]
    (tmp_path / "network.json").write_text(json.dumps(description | {"format_version": 1}))
    assert stored._load_pyfunc(tmp_path).ranges == {"uint16": (0, 65535)}


def test_a_network_that_cannot_be_stored_or_loaded_says_why(pictures, tmp_path):
    model = result_of(*TINY, *pictures[0], "train.epochs=1").model
    in_script = type("Mine", (ConvNet,), {"__module__": "__main__"})
    with pytest.raises(LabrunError, match="Mine is defined in a script"):
        replace(model, network=in_script([4], 3, 8)).save(tmp_path)
    replace(model, network=ConvNet([4], 3, 8)).save(tmp_path)
    with pytest.raises(LabrunError, match=r"layers of .*ConvNet have changed"):
        stored._load_pyfunc(tmp_path)
    file = tmp_path / "network.json"
    file.write_text(file.read_text().replace(f"{ConvNet.__module__}.ConvNet", "__main__.Mine"))
    with pytest.raises(LabrunError, match=r"needs its class __main__\.Mine"):
        stored._load_pyfunc(tmp_path)


def test_pictures_mapped_from_disk_train_the_same(pictures, monkeypatch):
    overrides = [*TINY, *pictures[0], "train.epochs=2", "split=kfold", "split.n_splits=2"]
    in_memory = result_of(*overrides)
    monkeypatch.setattr(prepared, "_MOST_BYTES_IN_MEMORY", 0)
    assert isinstance(Experiment.load(compose(overrides).task, Progress()).images.pixels, np.memmap)
    assert result_of(*overrides).metrics == in_memory.metrics
    assert len(in_memory.tables["predictions.csv"]) == 20 and "cv/accuracy" in in_memory.metrics


def test_resnet_on_a_torchvision_data_set(fresh_project, monkeypatch):
    monkeypatch.setattr(datasets.MNIST, "mirrors", [f"http://127.0.0.1:{free_port()}/"])
    monkeypatch.delenv("LABRUN_DATA", raising=False)
    overrides = [
        "task=cnn",
        "dataset=mnist",
        "model=resnet18",
        "prepare.size=16",
        "train.batch_size=5",
        "train.epochs=1",
        "shap.sample_rows=1",
        "train.threads=1",
    ]
    with pytest.raises(DataError, match=r"Cannot download MNIST from http://127\.0\.0\.1"):
        result_of(*overrides)
    raw = fresh_project.folder / "data" / "MNIST" / "raw"
    raw.mkdir(parents=True)
    for seed, part in enumerate(("train", "t10k")):
        grey = np.random.default_rng(seed).bytes(10 * 28 * 28)
        (raw / f"{part}-images-idx3-ubyte").write_bytes(struct.pack(">4i", 2051, 10, 28, 28) + grey)
        (raw / f"{part}-labels-idx1-ubyte").write_bytes(
            struct.pack(">2i", 2049, 10) + bytes([0, 1] * 5)
        )
    result = result_of(*overrides)
    assert result.metrics["data/rows"] == 20 and result.model.classes == ["0 - zero", "1 - one"]
    assert result.tables["predictions.csv"].image.tolist() == [f"#{n}" for n in range(10, 20)]
