"""Log scales, bounded intervals, several targets and the user's own split."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labrun.cli import exit_status
from labrun.config.composing import compose
from labrun.errors import DataError, LabrunError
from labrun.models import stored
from labrun.models.scales import is_log_scale
from labrun.progress import Progress
from labrun.tasks.supervised.merging import target_keys
from labrun.tasks.supervised.scoring import score_lines
from tests.support import result_of

QUICK = ["task=property", "model.n_estimators=10", "shap.enabled=false", "features=fractions"]


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    x, z, noise = rng.random((3, 120)).round(4)
    return pd.DataFrame(
        {
            "x (mm)": x,
            "z": z,
            "rate (1/s)": 10 ** (8 * x - 8 + 0.5 * noise),
            "gap (eV)": (z - 0.5 + 0.3 * rng.random(120)).clip(0),
            "phase": np.where(x + z + 0.2 * noise > 1.1, "Glass", "Crystal"),
        }
    )


@pytest.fixture
def saved(tmp_path):
    def save(table, name="table.csv"):
        table.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


def run(file, *overrides):
    return result_of(*QUICK, f"dataset.path={file}", *overrides)


def reloaded(model, folder):
    model.save(folder)
    return stored._load_pyfunc(folder)


@pytest.mark.parametrize(
    ("values", "is_log"),
    [
        (np.logspace(-9, -2, 50), True),
        (np.logspace(0, 2, 50), False),
        ([0, *np.logspace(-9, -2, 50)], False),
        ([1e-9, 1, 2, 3, 4, 1e9], False),
        ([1e-6] * 10 + list(range(20, 60)), False),
        ([np.nan], False),
    ],
)
def test_auto_takes_logs_where_the_bulk_spans_decades(values, is_log):
    assert is_log_scale("auto", pd.Series(values)) is is_log


def test_a_log_scale_is_a_run_on_the_logs_in_the_targets_unit(rows, saved, tmp_path):
    rows = rows.iloc[:, :3]
    result = run(saved(rows), "dataset.target=rate", "shap.enabled=true")
    logs = rows.assign(**{"rate (1/s)": np.log10(rows["rate (1/s)"])})
    by_hand = run(saved(logs, "logs.csv"), "dataset.target=rate")
    assert result.metrics["cv/mae_log10"] == pytest.approx(by_hand.metrics["cv/mae"])
    assert "cv/mae_log10" not in by_hand.metrics and "log scale" in result.notes[-1]
    for name in ("parity.png", "residuals.png"):
        (axes,) = result.charts[name].figure().axes
        assert axes.get_yscale() == "log" and "10⁻⁴" in [
            t.get_text() for t in axes.get_xticklabels()
        ]
    columns = ["predicted", "lower_90", "upper_90"]
    table = result.tables["predictions.csv"]
    assert np.allclose(np.log10(table[columns]), by_hand.tables["predictions.csv"][columns])
    errors = abs(table.measured - table.predicted)
    assert result.metrics["cv/mae"] == pytest.approx(errors.groupby(table.fold).mean().mean())
    model = reloaded(result.model, tmp_path)
    answers = model.describe(rows)[columns].astype(float)
    assert np.allclose(np.log10(answers), by_hand.model.describe(rows)[columns].astype(float))
    assert np.allclose(
        10 ** model.pipeline.predict(model.features(rows)), answers.predicted, atol=0
    )


def test_a_log_scale_can_be_declined_and_refuses_zeros(rows, saved):
    file, inputs = saved(rows), "dataset.inputs=[x,z]"
    linear = run(file, inputs, "dataset.target=rate", "dataset.scale=linear")
    assert "cv/mae_log10" not in linear.metrics
    with pytest.raises(DataError, match="target_above=0"):
        run(file, inputs, "dataset.target=gap", "dataset.scale=log")


@pytest.mark.parametrize("shift", [0, -0.1])
def test_no_bound_is_negative_unless_a_training_value_is(rows, saved, shift):
    rows["gap (eV)"] += shift
    result = run(saved(rows), "dataset.target=gap", "dataset.inputs=[x,z]")
    for table in (result.tables["predictions.csv"], result.model.describe(rows)):
        assert table.lower_90.min() == 0 if shift == 0 else table.lower_90.min() < shift


def test_several_targets_share_their_folds_and_one_model(rows, saved, tmp_path):
    rows.loc[:39, "rate (1/s)"], rows.loc[100:, "phase"] = np.nan, None
    rows.insert(0, "sample", [f"s{n}" for n in range(120)])
    rows["gap std"] = rows["gap (eV)"] / 10 + rows.z**2 / 50
    result = run(saved(rows), "dataset.target=[phase,rate,gap]", "shap.enabled=true")
    counts = [result.metrics[f"data/{name}/rows"] for name in ("phase", "rate", "gap")]
    assert counts == [100, 80, 120]
    assert {"cv/phase/accuracy", "cv/rate/mae_log10", "cv/gap/mae"} < set(result.metrics)
    assert {"gap/parity.png", "phase/confusion.png", "rate/shap/bar.png"} < set(result.charts)
    table = result.tables["predictions.csv"]
    assert len(table) == 300 and (table.groupby("sample").fold.nunique() == 1).all()
    model = reloaded(result.model, tmp_path)
    assert [each.inputs.columns for each in model.models] == [["x (mm)", "z"]] * 3
    predicted = model.predict(rows)
    assert list(predicted) == ["phase", "rate", "gap"]
    assert np.allclose(predicted.gap, rows["gap (eV)"])
    assert {"lower_90 rate", "p(Glass) phase", "outside_domain gap"} < set(model.describe(rows))


def test_a_target_among_several_scores_as_it_does_alone(rows, saved):
    file = saved(rows.iloc[:, :4])
    both = run(file, "dataset.target=[rate,gap]")
    alone = run(file, "dataset.target=gap", "dataset.ignore=[rate]")
    assert both.metrics["cv/gap/mae"] == alone.metrics["cv/mae"]


@settings(max_examples=50, derandomize=True)
@given(st.lists(st.text(max_size=6), min_size=2, max_size=4, unique=True))
def test_any_names_give_distinct_keys_that_are_safe_in_a_path(names):
    keys = target_keys(names)
    assert len({key.casefold() for key in keys}) == len(names)
    assert all(key and key[0] != "." and not set(key) & set("/\\:") for key in keys)


def test_runs_with_the_same_folds_share_a_tag(rows, saved):
    words = [saved(rows), "dataset.target=gap", "dataset.inputs=[x,z]"]
    first, *others = (run(*words, word) for word in ("seed=0", "model.max_depth=2", "seed=1"))
    same = [other.tags["labrun.folds"] == first.tags["labrun.folds"] for other in others]
    assert same == [True, False] and first.tables["folds.csv"].test_rows.tolist() == [24] * 5


@pytest.mark.parametrize(
    ("heading", "words"),
    [("set", ["Train", "test"]), ("is_test", [0, 1]), ("train", ["yes", "no"])],
)
def test_a_column_gives_the_split_and_is_no_input(rows, saved, heading, words):
    table = rows[["x (mm)", "z", "gap (eV)"]].assign(**{heading: np.repeat(words, [90, 30])})
    result = run(saved(table), "dataset.target=gap", "split=given", f"split.column={heading}")
    assert result.tables["predictions.csv"].row.tolist() == list(range(92, 122))
    assert result.model.inputs.columns == ["x (mm)", "z"]


def test_a_test_file_is_read_as_the_training_file_and_its_copies_are_not_trained_on(rows, saved):
    table = rows[["x (mm)", "z", "gap (eV)"]]
    test = table[90:].set_axis(["X (mm)", "z", "gap (meV)"], axis=1) * [1, 1, 1000]
    test = pd.concat([test.astype(object), pd.DataFrame([["big", 1, 1]], columns=test.columns)])
    words = ["dataset.target=gap", "split=given", f"split.test={saved(test, 'test.csv')}"]
    apart, within = run(saved(table[:90]), *words), run(saved(table, "all.csv"), *words)
    assert np.allclose(apart.tables["predictions.csv"].measured, table["gap (eV)"][90:])
    assert within.metrics["test/mae"] == apart.metrics["test/mae"] > 0.01
    (rejected,) = apart.tables["rejected_rows.csv"].itertuples()
    assert rejected.row == 32 and rejected.reason.endswith("(in the test file)")
    assert within.metrics["data/rejected"] == 31
    fewer = run(saved(table[:90]), *words, "dataset.n_rows=20")
    assert "trained on 20 rows and tested on 30" in fewer.sections[0].text

    task = compose([*QUICK, f"dataset.path={saved(table)}", *words]).task
    before = task.files_checksum()
    saved(test[1:], "test.csv")
    assert task.files_checksum() != before


def test_a_material_on_both_sides_is_reported(saved):
    formulas = [f"Fe{n}Ni" for n in range(1, 21)]
    train = saved(pd.DataFrame({"formula": formulas, "y": np.sin(range(20))}))
    test = saved(pd.DataFrame({"compound": ["Ni2Fe4", "CuZn"], "y": [0.3, 0.4]}), "test.csv")
    result = run(train, "split=given", f"split.test={test}")
    assert result.tables["on_both_sides.csv"].to_numpy().tolist() == [[2, "Ni2Fe4", 3]]
    assert "1 of the 2 test rows" in result.notes[-1]


@pytest.mark.parametrize(
    ("target", "metric"), [("rate", "val/mae_log10"), ("[rate,gap]", "val/relative_error")]
)
def test_tuning_uses_the_validation_rows_and_no_test_row(rows, saved, target, metric):
    rows["set"] = np.repeat(["train", "val", "test"], [80, 20, 20])
    words = [f"dataset.target={target}", "dataset.inputs=[x,z]", "split=given", "split.column=set"]

    def score(changed):
        table = rows.copy()
        table.loc[table.set == changed, "rate (1/s)"] *= 100
        task = compose([*QUICK, f"dataset.path={saved(table)}", *words]).task
        return task.validate(Progress(), 3).metrics[metric]

    assert score("") == score("test") < score("val")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("dataset.target=[gap,Gap]", "twice"),
        ("dataset.target=[gap,z] dataset.inputs=[x,z]", "both"),
        ("dataset.target=phase dataset.inputs=[x] dataset.scale=log", "not a class"),
        ("dataset.target=gap split=given", "split.test=FILE"),
        ("dataset.target=gap split=given split.column=phase", "train, val or test"),
        ("dataset.target=gap split=given split.column=set dataset.inputs=[set]", "no input"),
        ("dataset.target=gap split=given split.column=set dataset.inputs=[x]", "to test on"),
        ("dataset.target=gap split=given split.test=no.csv dataset.inputs=[x]", "no.csv"),
    ],
)
def test_a_mistake_is_named(rows, saved, words, message):
    with pytest.raises(LabrunError, match=message):
        run(saved(rows.assign(set="train")), *words.split())


def test_answers_are_scored_on_the_targets_that_a_table_has(rows, saved):
    model = run(saved(rows[:90]), "dataset.target=[rate,gap,phase]").model
    new = rows[90:].drop(columns="rate (1/s)").assign(phase=rows.phase.str.upper())
    new["gap (meV)"] = new.pop("gap (eV)") * 1000
    predicted = model.predict(new)
    gap, phase = score_lines(model, new, model.describe(new))
    assert f"MAE: {abs(predicted.gap - rows['gap (eV)'][90:].to_numpy()).mean():.4g} eV" in gap
    assert f"Accuracy: {(predicted.phase == rows.phase[90:].to_numpy()).mean():.1%}" in phase


def test_several_targets_are_stored_and_predict_prints_their_scores(
    rows, saved, shared_project, capsys, monkeypatch
):
    done = shared_project.run(
        *QUICK, f"dataset.path={saved(rows)}", "dataset.target=[rate,gap,phase]"
    )
    assert "cv/rate/mae_log10" in shared_project.client.get_run(done.run_id).data.metrics
    assert (shared_project.artifacts(done.run_id) / "rate" / "parity.png").exists()
    served = shared_project.load_model(done.run_id).predict(rows[["x (mm)", "z"]])
    assert served.equals(done.model.predict(rows))
    monkeypatch.chdir(shared_project.folder)
    assert exit_status(["predict", done.run_id, str(saved(rows))]) == 0
    assert "phase, on the 120 rows that have it. Accuracy: 100.0%" in capsys.readouterr().out
