import re

import pytest
from hydra.core.global_hydra import GlobalHydra
from hypothesis import given
from hypothesis import strategies as st

from labrun.config import catalog
from labrun.config.composing import compose, own_hydra
from labrun.config.overrides import choices_of, parse, words_of, written
from labrun.errors import ConfigError

pytestmark = pytest.mark.usefixtures("fresh_project")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("model.n_estimator=5", "Did you mean model.n_estimators?"),
        ("n_estimators=5", "Did you mean model.n_estimators?"),
        ("modle.n_estimators=5", "Did you mean model.n_estimators?"),
        ("sede=1", "Did you mean seed?"),
        ("datset=supercon", "Did you mean dataset?"),
        ("zzz=1", "task=tc has no setting zzz"),
        ("+model.zzz=1", "model=random_forest has no setting model.zzz"),
        ("+seed=1", "An item is already at"),
        ("~model.n_estimators", "model.n_estimators needs a value"),
        ("tracking.experimnt=a", "Did you mean tracking.experiment?"),
        ("tune=forest tune.n_trails=3", "Did you mean tune.n_trials?"),
        ("tune.n_trials=3", "no setting tune.n_trials"),
        ("hydra.job.chdirr=true", "hydra.job.chdirr"),
        (
            "model=custom model.estimator=sklearn.svm.SVR model.params.gama=1",
            "Did you mean model.params.gamma?",
        ),
        ("model=custom model.estimator=pathlib.Path", "not a scikit-learn estimator"),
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
    with own_hydra():
        loader = GlobalHydra.instance().config_loader()
        assert choices_of("surrogate=glob(lo*)", loader) == ["surrogate=lolopy"]


def test_headings_need_no_quotes_in_lists_and_mappings():
    job = compose(
        ["task=suggest", "dataset.path=t.csv", "dataset.inputs=[T (K),硬さ]", "candidates.ranges={T (K):[300,900,100],硬さ:5}"]
    )  # fmt: skip
    assert job.values["dataset"]["inputs"] == ["T (K)", "硬さ"]
    assert job.params["candidates.ranges"] == {"T (K)": [300, 900, 100], "硬さ": 5}


@given(
    st.dictionaries(
        st.text("ab1 .'\"\\()é", min_size=1, max_size=5).filter(str.strip),
        st.integers(),
        max_size=3,
    )
)
def test_a_written_mapping_comes_back_unchanged(mapping):
    assert compose([written("tracking.tags", mapping)]).tracking.tags == mapping


def test_a_key_added_with_a_plus_can_be_interpolated():
    job = compose(
        ["+trees=7", "model.n_estimators=${trees}", "tracking.run_name=${hydra:job.name}"]
    )
    assert (job.task.model.n_estimators, job.params["trees"], job.name) == (7, 7, "train")


def test_a_users_option_hides_ours_but_their_primary_config_does_not(fresh_project):
    fresh_project.write(
        "conf/model/linear.yaml", "_target_: labrun.models.linear.Linear\nalpha: 9\n"
    )
    fresh_project.write("conf/config.yaml", "database: postgres\n")
    assert compose(["model=linear"]).task.model.alpha == 9


@pytest.mark.parametrize("path", [r"C:\data\new.csv", r"\\server\share\(old)\t.csv", r"data\t.csv"])
def test_windows_paths_keep_their_backslashes(path):
    words = words_of(f"task=property dataset.path={path} 'dataset.target=Tc (K)'")
    assert compose(words).task.dataset.path == path
    swept = choices_of(f"dataset.path={path},C:\\b.csv")
    assert [parse(word).value() for word in swept] == [path, "C:\\b.csv"]
