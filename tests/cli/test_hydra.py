"""What someone who knows Hydra expects of its command line."""

import json
import os
import subprocess

import pytest
import yaml

import labrun
from tests.support import LABRUN, one_message

PROBE = """
import json, os, pathlib
from hydra.experimental.callback import Callback

def probe(seed, path: str, where: str):
    seen = {"cwd": os.getcwd(), "text": open(path).read(), "where": where, "env": os.environ["GREETING"]}
    pathlib.Path("seen.json").write_text(json.dumps(seen))
    return {"seed": seed}

def fail(**settings):
    raise OSError("no luck")

def pause(seed, **settings):
    secret = 40 + seed
    breakpoint()

class Note(Callback):
    def __init__(self, file):
        self.file = file

    def on_job_end(self, config, job_return, **kwargs):
        with open(self.file, "a") as stream:
            stream.write(job_return.status.name + "\\n")
"""
TASK = "# @package _global_\n_target_: hydra_probe.probe\npath: input.txt\nwhere: ${hydra:runtime.output_dir}\n"
SWEEPER = """
from hydra.core.plugins import Plugins
from hydra.core.config_store import ConfigStore
from hydra.plugins.sweeper import Sweeper

ConfigStore.instance().store("two", {"_target_": "hydra_plugins.two.Two"}, group="hydra/sweeper")

class Two(Sweeper):
    def setup(self, **application):
        self.launcher = Plugins.instance().instantiate_launcher(**application)

    def sweep(self, arguments):
        jobs = self.launcher.launch([[*arguments, f"train.epochs={n}"] for n in (1, 100)], 0)
        print("answers", [job.return_value for job in jobs])
"""


@pytest.fixture
def probe(project, request):
    project.write("hydra_probe.py", PROBE)
    project.write("input.txt", "hello")
    project.write("conf/task/probe_hydra.yaml", TASK)
    file = project.folder / f"{request.node.originalname}.log"
    file.unlink(missing_ok=True)
    return file, [
        "task=probe_hydra", "hydra.job.chdir=true", "+hydra.job.env_set.GREETING=hi",
        f"+hydra.callbacks.note={{_target_:hydra_probe.Note,file:'{file}'}}",
        f"tracking.experiment={request.node.originalname}",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ("--cfg job -p model model.max_depth=${seed} seed=3 --resolve", "max_depth: 3"),
        ("--cfg hydra", "LabrunSweeper"),
        ("task=neuron --cfg all ~train.lr +note=x", "note: x"),
        ("model=custom model.params.C=3 --cfg job", "C: 3"),
        ("--info searchpath", "labrun://"),
        ("--hydra-help", "hydra/launcher: basic"),
        ("-sc install=bash", "hydra_bash_completion"),
    ],
)
def test_hydras_flags(fresh_project, arguments, shown):
    done = fresh_project.command("train", *arguments.split())
    assert done.returncode == 0 and shown in done.stdout, done.stderr
    assert not list(fresh_project.folder.iterdir())


def test_completion_knows_the_recipes(fresh_project):
    done = fresh_project.command("-sc", "query=bash", COMP_LINE="labrun train experiment=class")
    assert done.stdout.split() == ["experiment=class_part1", "experiment=class_part2"]


def test_another_primary_config_with_nested_options(fresh_project):
    fresh_project.write(
        "elsewhere/mine.yaml", "defaults: [config, _self_, override model: gp]\nseed: 8\n"
    )
    fresh_project.write("elsewhere/model/gp.yaml", "defaults: [kernel: a]\n")
    for name in "ab":
        fresh_project.write(f"elsewhere/model/kernel/{name}.yaml", f"name: {name}\n")
    done = fresh_project.command(
        "train", "-cd", "elsewhere", "-cn", "mine", "model/kernel=b", "--cfg", "job"
    )
    config = yaml.safe_load(done.stdout)
    assert (config["seed"], config["model"]) == (8, {"kernel": {"name": "b"}}), done.stderr


@pytest.mark.parametrize("way", ["command", "function", "sweep"])
def test_output_folders_variables_and_callbacks(project, probe, way, request):
    log, overrides = probe
    if way == "command":
        assert project.command("train", *overrides, f"hydra.run.dir={way}/0").returncode == 0
    elif way == "function":
        labrun.run(*overrides, f"hydra.run.dir={way}/0")
    else:
        labrun.sweep(*overrides, f"hydra.sweep.dir={way}")
    folder = project.folder / way / "0"
    seen = json.loads((folder / "seen.json").read_text())
    assert seen == {"cwd": str(folder), "text": "hello", "where": str(folder), "env": "hi"}
    assert [file.name for file in folder.iterdir()] == ["seen.json"]
    assert log.read_text() == "COMPLETED\n"
    assert project.runs(request.node.originalname)[0].info.status == "FINISHED"


def test_callbacks_hear_of_a_failure_which_is_one_message(project, probe):
    log, overrides = probe
    done = project.command("train", *overrides, "_target_=hydra_probe.fail")
    assert one_message(done) == "Error: OSError: no luck\n" and log.read_text() == "FAILED\n"


def test_breakpoint_in_a_sweep(project, probe):
    words = ["train", "-m", probe[1][0], "_target_=hydra_probe.pause", "seed=2"]
    done = subprocess.run([*LABRUN, *words], input="p secret\nc\n", capture_output=True, text=True)
    assert done.returncode == 0 and "(Pdb) 42" in done.stdout, done.stderr


def test_a_recipe_sweeps_by_hydras_own_settings(project):
    project.write(
        "experiments/rates.yaml",
        "defaults: [{override /task: neuron}, _self_]\n"
        "hydra: {mode: MULTIRUN, sweeper: {params: {train.lr: '1,2'}}}\n",
    )
    done = project.command("train", "experiment=rates", '+hydra.sweeper.params={seed:"7"}')
    assert "Jobs: 2" in done.stdout, done.stderr
    runs = project.runs(where="params.experiment = 'rates' AND params.seed = '7'")
    assert {"lr=1", "lr=2"} <= {run.info.run_name for run in runs}
    with pytest.raises(labrun.LabrunError, match=r"labrun\.sweep"):
        labrun.run("experiment=rates")


def test_another_sweeper_plugin_gets_the_metric(project, tmp_path):
    (tmp_path / "hydra_plugins").mkdir()
    (tmp_path / "hydra_plugins" / "two.py").write_text(SWEEPER)
    path = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    words = [
        "-m",
        "task=neuron",
        "hydra/sweeper=two",
        "sweep.metric=test/accuracy",
        "sweep.workers=1",
    ]
    done = project.command("train", *words, PYTHONPATH=path)
    assert "answers [0.4, 0.8]" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("--resolve", "only be used in conjunction"), ("experiment=loop", "builds on itself")],
)
def test_hydras_own_refusals_are_one_message(fresh_project, arguments, message):
    fresh_project.write("experiments/loop.yaml", "defaults: [loop, _self_]\n")
    assert message in one_message(fresh_project.command("train", arguments))


def test_a_sweeps_jobs_follow_the_experiments_variable(project, monkeypatch):
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "from the variable")
    labrun.sweep("task=neuron", "seed=31")
    assert len(project.runs("from the variable")) == 2
