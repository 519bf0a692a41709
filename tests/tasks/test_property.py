import json
import os
import subprocess
import sys
from urllib.request import Request, urlopen

import numpy as np
import pandas as pd
import psutil
import pytest
from pymatgen.core import Composition

from labrun.cli import exit_status
from labrun.data.builtin import load_enthalpies
from labrun.errors import SetupError
from labrun.models import stored
from tests.support import free_port, result_of, wait_for

QUICK = ["task=property", "model.n_estimators=10", "features=fractions", "shap.enabled=false"]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Real enthalpies, each material twice in two spellings, with a category and a number."""
    rows = load_enthalpies().draw(300, 0, "")
    once = pd.DataFrame({"formula": rows.names, "H (eV)": rows.target})
    doubled = [" ".join(reversed((Composition(f) * 2).formula.split())) for f in once.formula]
    both = pd.concat([once, once.assign(formula=doubled)], ignore_index=True)
    both = both.assign(
        lab=np.resize(["north", "south", "south"], 600), bar=np.resize([1, 2, np.nan, 4], 600)
    )
    both.to_excel(file := tmp_path_factory.mktemp("table") / "mine.xlsx", index=False)
    return [f"dataset.path={file}", "dataset.target=h"]


@pytest.fixture(scope="module")
def trained(shared_project, table):
    return shared_project.run(*QUICK[:2], *table)


@pytest.mark.parametrize("split", ["holdout", "kfold", "grouped", "cluster"])
def test_a_material_stays_on_one_side_however_it_is_spelt(table, split):
    answers = result_of(*QUICK, *table, f"split={split}", "coverage=false").tables[
        "predictions.csv"
    ]
    compositions = answers.formula.map(Composition)
    folds = answers.get("fold", pd.Series(1, answers.index))
    by_material = folds.groupby(
        compositions.map(lambda c: c.reduced_composition.alphabetical_formula)
    )
    assert set(by_material.size()) == {2} and set(by_material.nunique()) == {1}
    families = folds.groupby(compositions.map(lambda c: c.chemical_system)).nunique()
    assert split not in ("grouped", "kfold") or (families.max() == 1) == (split == "grouped")


def test_matbench_folds_are_the_leaderboards(course_data):
    from sklearn.model_selection import KFold

    answers = result_of(
        *QUICK, "dataset=matbench_steels", "split=matbench", "coverage=false", "seed=5"
    ).tables["predictions.csv"]
    published = pd.read_csv(course_data / "benchmarks" / "matbench_steels.csv").formula
    for fold, (_, test) in enumerate(
        KFold(5, shuffle=True, random_state=18012019).split(published), start=1
    ):
        assert answers.formula[answers.fold == fold].tolist() == published[test].tolist()


def test_intervals_cover_nine_in_ten_and_the_report_shows_it(trained):
    answers = trained.tables["predictions"]
    inside = (
        answers.measured.between(answers.lower_90, answers.upper_90).groupby(answers.fold).mean()
    )
    assert (
        trained.metrics["cv/coverage_90"]
        == pytest.approx(inside.mean())
        == pytest.approx(0.9, abs=0.04)
    )
    assert trained.metrics["cv/mae"] < trained.metrics["baseline/mae"] / 2
    assert {"parity", "residuals", "calibration", "shap/bar"} <= set(trained.figures)
    assert {"lab", "bar"} <= set(trained.tables["shap/importance"].feature)


def test_a_test_rows_target_reaches_neither_prediction_nor_interval(table, tmp_path):
    overrides = [
        "task=property",
        "model=auto",
        "features=fractions",
        "split=holdout",
        "shap.enabled=false",
        "dataset.n_rows=150",
    ]
    before = result_of(*overrides, *table).tables["predictions.csv"]
    spoiled = pd.read_excel(table[0].partition("=")[2])
    spoiled.loc[spoiled.formula.isin(before.formula), "H (eV)"] = 1000
    spoiled.to_excel(tmp_path / "spoiled.xlsx", index=False)
    after = result_of(*overrides, f"dataset.path={tmp_path}/spoiled.xlsx", table[1]).tables[
        "predictions.csv"
    ]
    assert (after.measured == 1000).all() and after.drop(columns="measured").equals(
        before.drop(columns="measured")
    )


def test_predict_writes_the_users_rows_back(project, trained, capsys):
    text = "Name;Composition;LAB;bar\n=A1;NaCl;North;2\nb;AmO2;north;\nc;O7-x;north;1\nd;NaCl;west;9,5\n"
    file = project.write("new.csv", text)
    assert exit_status(["predict", trained.run_id[:8], "new.csv"]) == 0
    assert "Predicted 3 of 4 rows" in capsys.readouterr().out and file.read_text() == text
    out = pd.read_csv(project.folder / f"new_predicted_{trained.run_id[:8]}.csv").fillna(
        {"outside_domain": "", "problem": ""}
    )
    assert out.Name.tolist() == ["'=A1", "b", "c", "d"]
    assert out.lower_90[0] < out.predicted[0] < out.upper_90[0] and np.isnan(out.predicted[2])
    assert out.outside_domain.tolist() == [
        "",
        "unseen element Am",
        "",
        "bar outside 1 to 4; unseen lab",
    ]
    assert out.problem.tolist() == ["", "", "an amount is unknown", ""]
    assert exit_status(["predict", trained.run_id, "new.csv", "-o", "new.csv"]) == 2


def test_the_model_answers_through_mlflow_serve(project, trained):
    port, rows = free_port(), [{"formula": "NaCl", "lab": "north", "bar": 2}]
    command = [
        sys.executable,
        "-m",
        "mlflow",
        "models",
        "serve",
        "-m",
        f"runs:/{trained.run_id}/model",
        "--env-manager",
        "local",
    ]
    path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"  # noqa: PTH120
    server = psutil.Popen(
        [*command, "--host", "127.0.0.1", "--port", str(port)],
        env={**os.environ, "MLFLOW_TRACKING_URI": project.uri, "PATH": path},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )

    def answer():
        body = json.dumps({"dataframe_records": rows}).encode()
        try:
            with urlopen(
                Request(
                    f"http://127.0.0.1:{port}/invocations",
                    body,
                    {"Content-Type": "application/json"},
                )
            ) as reply:
                return json.load(reply)
        except OSError:
            return None

    try:
        assert (
            wait_for(answer, 90)["predictions"]
            == trained.model.predict(pd.DataFrame(rows)).tolist()
        )
    finally:
        for process in [*server.children(recursive=True), server]:
            process.kill()


def test_a_users_own_estimator_loads_only_when_trusted(fresh_project, monkeypatch):
    fresh_project.write(
        "my_models.py", "from sklearn.linear_model import Ridge\nclass Mine(Ridge): ...\n"
    )
    monkeypatch.syspath_prepend(fresh_project.folder)
    result = result_of(
        "dataset=enthalpies",
        "model=custom",
        "model.estimator=my_models.Mine",
        "model.params.alpha=3",
        "shap.enabled=false",
    )
    result.model.save(fresh_project.folder)
    with pytest.raises(SetupError, match=r"LABRUN_TRUST=my_models\.Mine"):
        stored._load_pyfunc(fresh_project.folder)
    monkeypatch.setenv("LABRUN_TRUST", "my_models.Mine")
    assert stored._load_pyfunc(fresh_project.folder).pipeline[-1].alpha == 3
