import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labrun.config import catalog, loader
from labrun.config.job import compose
from labrun.config.overrides import choices_of, written
from labrun.errors import ConfigError


@pytest.fixture(autouse=True)
def refreshed(fresh_project):
    loader.refresh()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("model.n_estimator=5", "Did you mean model.n_estimators?"),
        ("n_estimators=5", "Did you mean model.n_estimators?"),
        ("modle.n_estimators=5", "Did you mean model.n_estimators?"),
        ("sede=1", "Did you mean seed?"),
        ("datset=supercon", "Did you mean dataset?"),
        ("+zzz=1", "task=tc has no setting zzz"),
        ("task=TC", "Did you mean tc?"),
        ("experiment=asignment", "Did you mean assignment?"),
        ("seed=seven", "seed must be a whole number"),
        ("seed=-1", "seed must be a whole number from 0"),
        ("seed=true", "seed must be a whole number"),
        ("model.n_estimators=0", "1 or more, not 0"),
        ("split.test_size=20", "between 0 and 1"),
        ("shap=false", "shap.enabled="),
        ("seed=1,2", "Add -m"),
        ("seed", "Write key=value"),
        ("seed=[1", "Cannot read"),
        ("seed=${nothing}", "nothing"),
        ("task=tc surrogate=forest", "task=tc takes no surrogate"),
        ("task=sl sl.strategies=[best]", "one of auto, mei, mli, mu"),
        (
            "task=tc model=convnet",
            "model=convnet does not fit task=tc. Choose from: auto, custom, extra_trees",
        ),
        ("task=cnn model=mlp", "Choose from: convnet, resnet18."),
        ("task=cnn dataset=wine", "dataset=wine does not fit task=cnn"),
        ("task=cnn dataset=images", "add dataset.path="),
        ("task=cnn prepare.size=15", "need prepare.size=16 or more"),
        ("task=neuron dataset.train=[[1,2,3]]", "with t 0 or 1"),
        ("task=sl sl.n_start=100", "leaves no candidates"),
        ("task=sl dataset.n_rows=80", "sl.pool_size=100"),
    ],
)
def test_a_mistake_gets_its_likely_fix(overrides, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        compose(overrides.split())


def test_the_command_line_beats_the_recipe_and_the_task():
    job = compose(["dataset.n_rows=300", "experiment=assignment", "dataset=enthalpies"])
    assert (job.choices["task"], job.choices["dataset"]) == ("sl", "enthalpies")
    assert job.task.dataset.n_rows == 300
    assert job.name == "assignment dataset.n_rows=300 dataset=enthalpies seed=0"


def test_one_jobs_settings_do_not_reach_the_next():
    compose(["model.n_estimators=5"])
    assert compose([]).task.model.n_estimators == 100


def test_a_users_recipe_builds_on_ours_beside_a_broken_one(fresh_project):
    fresh_project.write("experiments/mine.yaml", "defaults: [assignment, _self_]\nseed: 12\n")
    fresh_project.write("experiments/broken.yaml", "a: [")
    loader.refresh()
    job = compose(["experiment=mine"])
    assert (job.task.seed, job.choices["task"]) == (12, "sl")
    with pytest.raises(ConfigError, match=r"broken\.yaml is not valid YAML"):
        compose(["experiment=broken"])


@pytest.mark.parametrize("group", ["task", "experiment"])
def test_every_shipped_option_composes_and_says_what_it_is(group):
    for name, file in catalog.groups()[group].items():
        assert catalog.summary(file)
        needs_file = name.startswith(("property", "stanev", "campaign", "suggest"))
        assert (
            compose(
                [f"{group}={name}", "sweep.table=null", *["dataset.path=t.csv"] * needs_file]
            ).choices[group]
            == name
        )


@pytest.mark.parametrize("text", ["Tc (K)", "données", "a=b", "C:\\data\\my file.xlsx"])
def test_text_needs_no_quotes(text):
    assert compose([f"tracking.run_name={text}"]).tracking.run_name == text


@given(st.text("ab1 ,.'\"\\${}[]():é", min_size=1, max_size=8))
def test_written_text_comes_back_unchanged(text):
    assert compose([written("tracking.run_name", text)]).tracking.run_name == text


def test_sweep_syntax():
    assert choices_of("seed=range(1,4)") == ["seed=1", "seed=2", "seed=3"]
    assert choices_of("a=[1,2],[3]") == ["a=[1,2]", "a=[3]"]
    assert choices_of("surrogate=glob(lo*)") == ["surrogate=lolopy"]
