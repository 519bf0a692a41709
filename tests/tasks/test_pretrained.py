import http.server
import json
import shutil
import threading

import numpy as np
import pandas as pd
import pytest
import timm
import torch
from PIL import Image
from safetensors.torch import save_file

from benchmarks.made_up_pictures import grains
from labrun.config.composing import compose
from labrun.errors import LabrunError, SetupError
from labrun.models.networks import stored, transfer
from labrun.progress import Progress
from labrun.tasks.cnn.experiment import Experiment
from tests.support import one_message, result_of, unavailable


def saved(folder, name):
    """Save one of timm's tiny networks, untrained."""
    torch.manual_seed(0)
    save_file(timm.create_model(name).state_dict(), file := folder / f"{name}.safetensors")
    return file


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    file = saved(tmp_path_factory.mktemp("weights"), "test_resnet.r160_in1k")
    return ["experiment=micrographs", f"model.name={file}", "prepare.size=32", "train.threads=1"]


@pytest.fixture(scope="module")
def spots(tmp_path_factory):
    """Wide pictures, of which a few have a spot outside the central square."""
    folder, rng = tmp_path_factory.mktemp("spots"), np.random.default_rng(0)
    for number in range(40):
        grey = rng.integers(150, 200, (32, rng.integers(70, 90)), np.uint8)
        if number < 10:
            grey[4:12, 2:12] = 0
        Image.fromarray(grey).save(folder / f"{'spot' if number < 10 else 'clean'}_{number}.png")
    return folder


def reloaded(model, folder):
    model.save(folder)
    return stored._load_pyfunc(folder)


def chances_again(result, model, folder):
    answers = result.tables["predictions.csv"]
    again = model.predict_proba([folder / name for name in answers.image])
    assert again.spot.tolist() == pytest.approx(answers["p(spot)"].tolist(), abs=1e-4)


def test_the_recipe_finds_a_spot_at_the_edge_and_shows_it(spots, tmp_path):
    try:
        result = result_of("experiment=micrographs", f"dataset.path={spots}", "prepare.size=64")
    except SetupError as error:
        unavailable(str(error))
    assert result.metrics["test/balanced_accuracy"] == 1
    maps = result.tables["shap/maps.parquet"]
    spot = maps[maps.image.str.startswith("spot")].groupby(["row", "column"]).shap.mean()
    row, column = spot.idxmax()
    assert 6 <= row <= 26 and column <= 12
    chances_again(result, reloaded(result.model, tmp_path), spots)


def test_a_stored_model_is_served_without_its_first_weights(project, tiny, spots, tmp_path):
    file = saved(tmp_path, "test_vit.r160_in1k")  # its size is fixed as it is built
    run = project.run(*tiny[:1], *tiny[2:], f"model.name={file}", f"dataset.path={spots}")
    file.unlink()
    params = project.client.get_run(run.run_id).data.params
    assert "train.balance_classes" in params and "train.lr" not in params
    answers = run.tables["predictions"]
    served = project.load_model(run.run_id)
    assert (
        served.predict([str(spots / name) for name in answers.image]).tolist()
        == answers.predicted.tolist()
    )
    chances_again(run.result, served.get_raw_model(), spots)


def test_the_size_is_the_networks_own_unless_given(tiny, spots):
    task = compose([*tiny[:2], f"dataset.path={spots}"]).task
    assert Experiment.load(task, Progress()).config.prepare.size == 160


def test_features_are_computed_once_and_do_not_depend_on_the_cache(
    tiny, spots, tmp_path, monkeypatch
):
    def features(*overrides):
        task = compose([*tiny[:3], f"dataset.path={spots}", *overrides]).task
        return Experiment.load(task, Progress()).features

    cold = features("train.threads=2")
    monkeypatch.setenv("LABRUN_CACHE", str(tmp_path))
    features("dataset.n_rows=23")
    np.testing.assert_array_equal(features("train.threads=1"), cold)
    assert not np.array_equal(features("prepare.equalize=true"), cold)
    monkeypatch.setattr(transfer.Backbone, "forward", None)
    np.testing.assert_array_equal(features("seed=3", "split=kfold"), cold)


@pytest.mark.parametrize("finetune", [False, True])
def test_a_map_adds_up_to_the_logit_and_only_finetuning_changes_the_backbone(tiny, spots, finetune):
    settings = [f"model.finetune={finetune}", "train.epochs=2", "split=whole"]
    result = result_of(*tiny, f"dataset.path={spots}", *settings)
    experiment = Experiment.load(compose([*tiny, f"dataset.path={spots}"]).task, Progress())
    module, pixels = result.model.module, experiment.images.pixels[np.arange(40)]
    logits = pd.DataFrame(
        stored.outputs(module, pixels), [p.name for p in experiment.images.pictures]
    )
    for name, total in result.tables["shap/maps.parquet"].groupby("image").shap.sum().items():
        answer = logits.loc[name].argmax()
        assert total == pytest.approx(logits.loc[name, answer] - logits[answer].mean(), abs=1e-3)
    before, after = experiment.backbone.state_dict(), module.backbone.state_dict()
    changed = [name for name in before if not before[name].equal(after[name])]
    assert bool(changed) == finetune and not any("running" in name for name in changed)
    chances_again(result, result.model, spots)


def test_a_wrong_label_is_the_first_mistake(tiny, spots, tmp_path):
    shutil.copytree(spots, tmp_path, dirs_exist_ok=True)
    (tmp_path / "spot_3.png").rename(tmp_path / "clean_3.png")
    result = result_of(*tiny, f"dataset.path={tmp_path}", "split=kfold", "shap.enabled=false")
    mistakes = result.tables["mistakes.csv"]
    assert mistakes.image[0] == "clean_3.png" and mistakes.confidence.is_monotonic_decreasing


@pytest.fixture(scope="module")
def grain_sizes(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("grains"), np.random.default_rng(0)
    sizes = rng.uniform(4, 10, 150)
    for number, size in enumerate(sizes):
        grains(rng, size, 32).save(folder / f"{number}.png")
    table = pd.DataFrame({"file": [f"{n}.png" for n in range(150)], "Grain size (nm)": 100 * sizes})
    table.to_csv(folder / "sizes.csv", index=False)
    return folder, [f"dataset.path={folder}", f"dataset.labels={folder}/sizes.csv"]


def test_a_number_is_predicted_with_intervals(tiny, grain_sizes):
    metrics = result_of(*tiny, *grain_sizes[1], "split=kfold").metrics
    assert metrics["cv/mae"] < 0.5 * metrics["baseline/mae"]
    assert metrics["cv/coverage_90"] == pytest.approx(0.9, abs=0.06)


@pytest.mark.parametrize("model", ["frozen", "finetuned", "convnet"])
def test_every_kind_of_network_stores_its_intervals(tiny, grain_sizes, model, tmp_path):
    folder, overrides = grain_sizes
    scratch = ["task=cnn", "dataset=images", "prepare.size=16", "model.hidden=8", "train.threads=1"]
    chosen = scratch if model == "convnet" else [*tiny, f"model.finetune={model == 'finetuned'}"]
    result = result_of(*chosen, *overrides, "train.epochs=1", "shap.sample_rows=1")
    columns = ["predicted", "lower_90", "upper_90"]
    answers = result.tables["predictions.csv"].set_index("image")[columns]
    again = reloaded(result.model, tmp_path).describe(folder).set_index("image")
    np.testing.assert_allclose(again.loc[answers.index, columns], answers, rtol=1e-3)
    assert np.isfinite(answers).all(axis=None) and answers.predicted.between(300, 1100).all()


def test_a_frozen_network_can_be_tuned(tiny, spots):
    task = compose([*tiny, f"dataset.path={spots}"]).task
    assert 0 < task.validate(Progress(), 1).metrics["val/loss"] < np.log(2)


def test_a_folder_from_the_hub_is_a_network(tiny, spots, tmp_path):
    network = timm.create_model("test_resnet", stem_width=8)
    save_file(network.state_dict(), tmp_path / "model.safetensors")
    config = {"architecture": "test_resnet", "model_args": {"stem_width": 8}}
    config["pretrained_cfg"] = network.pretrained_cfg | {"mean": [0.1, 0.2, 0.3]}
    (tmp_path / "config.json").write_text(json.dumps(config))
    result = result_of(*tiny[:1], *tiny[2:], f"model.name={tmp_path}", f"dataset.path={spots}")
    assert result.model.network.mean == [0.1, 0.2, 0.3]
    chances_again(result, reloaded(result.model, tmp_path), spots)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("resnet18.a1_ink", r"Did you mean resnet18\.a1_in1k"),
        ("zzz", "names are listed"),
        ("lost/resnet18.safetensors", "is no file"),
        ("mine.pth", "Name the file after it"),
        ("resnet18.pth", "Check that the file is whole"),
    ],
)
def test_a_bad_name_says_what_to_do(fresh_project, spots, name, message):
    for file in ("mine.pth", "resnet18.pth"):
        fresh_project.write(file, "no weights")
    with pytest.raises(LabrunError, match=message):
        result_of("experiment=micrographs", f"model.name={name}", f"dataset.path={spots}")


def test_without_the_hub_the_advice_works_and_nothing_is_reported(project, spots, tmp_path):
    agents = []

    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            agents.append(self.headers["User-Agent"])
            self.send_error(404)

        do_GET = do_HEAD

    words = ["experiment=micrographs", "model.name=test_resnet.r160_in1k", f"dataset.path={spots}"]
    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        done = project.command(
            "train", *words, HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}", HF_HOME=str(tmp_path),
            LABRUN_DATA=str(tmp_path), HF_HUB_DISABLE_TELEMETRY="",
        )  # fmt: skip
        hub.shutdown()
    assert agents and not any("torch" in agent for agent in agents)
    address = "https://huggingface.co/timm/test_resnet.r160_in1k/resolve/main/model.safetensors"
    file = saved(tmp_path, "test_resnet.r160_in1k")
    assert f"Download {address} on any machine, and save it here as {file}." in one_message(done)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LABRUN_DATA", str(tmp_path))
        assert result_of(*words, "prepare.size=32").metrics["data/rows"] == 40
