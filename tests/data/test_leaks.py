"""What gives the target away is no input by default, and what merely predicts it well is."""

import itertools
import re
import shlex

import numpy as np
import pandas as pd
import pytest

from labrun.config.composing import compose
from labrun.errors import DataError
from tests.data.support import experiment, prepared

pytestmark = pytest.mark.usefixtures("fresh_project")

ROWS = np.arange(40)
SHUFFLED = ROWS * 17 % 40


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("S/N", ROWS * 7),
        ("icsd_id", SHUFFLED * 3331.0),
        ("sampleid", ROWS // 2),
        ("Sample No.", ROWS / 10),
        ("Run order", SHUFFLED),
        ("new_index", SHUFFLED),
        ("Lfd", ROWS + 17),
        ("ticket", 52000 + ROWS * 37 + ROWS % 3),
        ("vial", 2000 + SHUFFLED),
        ("made", 20240101 + ROWS // 8),
        ("logged", 1_700_000_000 + SHUFFLED * 977),
        ("Date", 45000.5 + ROWS),
        ("Year", 2000 + ROWS // 4),
        ("when", [f"2024-03-{n // 8 + 1:02}" for n in ROWS]),
        ("day", [f"{n // 8 + 1}.3.2024" for n in ROWS]),
        ("cast", [f"{n // 8 + 1} Mar 2024" for n in ROWS]),
        ("Rep #", ROWS % 3),
        ("set", np.where(ROWS % 4, "Train", "test")),
        ("trial", list("abcd") * 10),
        ("Specimen", [f"S{n // 4}" for n in ROWS]),
        ("Bezeichnung", [f"AB-{n // 2:03}" for n in ROWS]),
        ("place", experiment().y.rank()),
        ("y_err", ROWS % 7 / 10),
    ],
)
def test_ids_dates_and_counters_are_left_out(heading, cells):
    assert list(prepared(experiment().assign(**{heading: cells})).raw) == ["a", "b"]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("S/N", ROWS % 9 * 1.7),
        ("Id/Ig", ROWS % 9 * 0.11),
        ("ID (mm)", ROWS % 4 + 10),
        ("Sn", ROWS % 5),
        ("atomic number", ROWS + 1),
        ("cycle", ROWS + 1),
        ("temperature", ROWS + 300),
        ("anneal", ROWS * 10 + 300),
        ("melt index", ROWS % 6 + 1),
        ("run time", ROWS % 5),
        ("blend", ["60/20/20", "20/20/60"] * 20),
        ("ligand", [f"L{n % 10 + 1}" for n in ROWS]),
        ("steel", ["316L", "304L"] * 20),
        ("alcohol", ["1 butanol", "2 propanol", "1 butanol", "1 octanol"] * 10),
    ],
)
def test_real_inputs_that_look_like_them_are_kept(heading, cells):
    table = prepared(experiment().assign(**{heading: cells}))
    assert list(table.raw) == ["a", "b", heading] and len(table.samples) == 40


def test_rows_of_one_sample_are_twins():
    names = [f"S{n // 4}" if n % 2 else f"s{n // 4} " for n in ROWS]
    named = prepared(experiment().assign(**{"Mix Name": names}))
    assert named.samples.rows().groups.tolist() == (ROWS // 4).tolist()
    for heading, ignore in (("Code", []), ("sample", ["sample"])):
        coded = prepared(
            experiment().assign(**{heading: [f"S{n // 2}" for n in ROWS]}), ignore=ignore
        )
        assert len(set(coded.samples.rows().groups)) == 20
    for marks in (["-1", "-2"], "ab", ["_rep1", "_rep2"]):
        pieces = prepared(experiment().assign(sample=[f"S{n // 2}{marks[n % 2]}" for n in ROWS]))
        assert pieces.samples.rows().groups.tolist() == (ROWS // 2).tolist()
    for names in ([f"mp-{n}" for n in ROWS], [f"P{n // 8}-{n % 8}" for n in ROWS]):
        assert len(set(prepared(experiment().assign(sample=names)).samples.rows().groups)) == 40
    repeated = pd.concat([experiment(12).assign(k=k, y=experiment(12, k).y) for k in (1, 2, 3)])
    assert prepared(repeated).samples.rows().groups.tolist() == list(range(12)) * 3


def mistyped(values):
    return values.where(np.arange(len(values)) % 13 > 0, values * 10)


def measured(n, seed):
    rng = np.random.default_rng([seed, 1])
    return experiment(n, seed).assign(**{name: rng.uniform(2, 40, n).round(2) for name in "pqrs"})


def figures(values, count):
    return values.map(lambda value: float(f"{value:.{count}g}"))


RESTATED = {
    "rounded": lambda t: t.assign(c=t.y.round()),
    "mistyped": lambda t: t.assign(c=mistyped(t.y)),
    "rounded ln": lambda t: t.assign(c=np.log(t.y).round(1)),
    "in another unit": lambda t: t.assign(c=mistyped((t.y * 145.038).round())),
    "per cent of the best": lambda t: t.assign(c=(100 * t.y / t.y.max()).round()),
    "inverse": lambda t: t.assign(c=figures(1 / t.y, 2)),
    "sparse copy": lambda t: t.assign(c=t.y.round().where(t.index % 3 > 0)),
    "replicate": lambda t: t.assign(second=(t.y * (1 + (t.p - 21) / 1500)).round(2)),
    "code": lambda t: t.assign(y=np.where(t.p > 20, "metal", "gap"), c=(t.p > 20) * 7),
    "text code": lambda t: t.assign(y=(t.p > 20) * 1, c=np.where(t.p > 20, "M", "I")),
    "bins": lambda t: t.assign(c=np.where(t.y > t.y.median(), "high", "low")),
    "sum": lambda t: t.assign(y=(t.p + t.q + t.r).round(1)),
    "mistyped sum": lambda t: t.assign(y=mistyped(t.p + t.q - t.r).round(2)),
    "mean": lambda t: t.assign(y=((t.p + t.q + t.r + t.s) / 4).round(1)),
    "remainder": lambda t: t.assign(y=(100 - t.p - t.q).round(2)),
    "ratio": lambda t: t.assign(y=(t.p / t.q).round(2)),
    "power law": lambda t: t.assign(y=figures(1e-4 * t.p**2 * t.a / t.q / t.r, 3)),
    "porosity": lambda t: t.assign(y=(100 * (1 - t.p / t.q)).round(1)),
    "share": lambda t: t.assign(y=(t.p / (t.p + t.q)).round(3)),
    "rate": lambda t: t.assign(y=((t.p - t.q) / t.r).round(3)),
}


def with_noise(values, size):
    return (values + np.random.default_rng(len(values)).normal(0, size, len(values))).round(3)


def factorial(t):
    levels = itertools.islice(itertools.cycle(itertools.product([1, 2, 3], [10, 20], [0, 5])), 36)
    return pd.DataFrame(levels, columns=list("pqr"))


ORDINARY = {
    "strong input": lambda t: t.assign(y=with_noise(4 * t.p, 0.5)),
    "whole levels": lambda t: t.assign(b=t.b.round(), y=with_noise(4 * t.b.round(), 1)),
    "standards": lambda t: t.assign(c=t.index * 5, y=with_noise(t.index * 0.35 + 0.02, 0.004)),
    "replicated standards": lambda t: t.assign(c=t.index % 5 * 2, y=with_noise(t.index % 5 * 2, 0.1)),
    "saturating curve": lambda t: t.assign(c=t.index * 5, y=with_noise(t.index**0.8, 0.01)),
    "precise line": lambda t: t.assign(y=with_noise(0.7 * t.a + 3, 0.3)),
    "weighted sum": lambda t: t.assign(y=(2 * t.p + 3 * t.q - t.r / 2).round(2)),
    "noisy sum": lambda t: t.assign(y=with_noise(t.p + t.q, 0.5)),
    "noisy counts": lambda t: t.round().assign(y=with_noise(t.p.round() + t.q.round(), 0.5)),
    "noisy product": lambda t: t.assign(y=with_noise(t.p * t.q, 8)),
    "linear design": lambda t: factorial(t).eval("y = p + q + r"),
    "strong category": lambda t: t.assign(c=np.where(t.p > 20, "Pd", "Ni"), y=t.y + 50 * (t.p > 20)),
    "threshold class": lambda t: t.assign(y=np.where(t.a > 600, "cubic", "tetragonal")),
    "mostly zero": lambda t: t.assign(y=t.y * (t.p > 30), c=t.q * (t.p > 30)),
}  # fmt: skip


@pytest.mark.parametrize("n", [25, 300])
@pytest.mark.parametrize("kind", RESTATED)
def test_a_restated_target_stops_the_run(kind, n):
    with pytest.raises(DataError, match="may be given away"):
        prepared(RESTATED[kind](measured(n, 1)))


@pytest.mark.parametrize("n", [25, 300])
@pytest.mark.parametrize("kind", ORDINARY)
def test_a_well_predicted_target_does_not(kind, n):
    table = ORDINARY[kind](measured(n, 1))
    assert set(prepared(table).raw) == set(table) - {"y"}


def test_beside_formulas_a_measured_proxy_stops_the_run_and_a_condition_does_not():
    table = experiment().assign(formula=[f"Fe{n + 1}Ni{60 - n}" for n in ROWS])
    with pytest.raises(DataError, match=r"'hardness' \(it nearly predicts"):
        prepared(table.rename(columns={"a": "hardness"}))
    assert "T (K)" in prepared(table.rename(columns={"a": "T (K)"})).raw


@pytest.mark.parametrize(
    ("name", "target", "leaks"),
    [
        ("boxcrete_data.csv", "Strength (Mean)", "Strength"),
        ("MPEA_dataset.csv", "PROPERTY: YS", "HV|UTS"),
    ],
)
def test_the_setting_that_a_stop_prints_works_as_typed(course_data, name, target, leaks):
    file = course_data / "as-saved" / name
    with pytest.raises(DataError) as error:
        prepared(file, target)
    (setting,) = shlex.split(re.search(r"add (.*) to the command", str(error.value))[1])
    inputs = compose(["task=property", "dataset.path=x", setting]).task.dataset.inputs
    used = prepared(file, target, inputs=inputs).raw.columns
    assert len(used) > 10 and not used.str.contains(leaks).any()


def test_no_designed_experiment_is_stopped(course_data):
    for file in [*course_data.glob("pools/*.csv"), *course_data.glob("benchmarks/liang*.csv")]:
        table = pd.read_csv(file)
        used = prepared(file, table.columns[-1]).raw
        assert used.shape == table.drop(columns="new_index", errors="ignore").iloc[:, :-1].shape


def test_a_sparse_second_measurement_stops_a_run_on_structures(course_data):
    folder = course_data / "structures" / "obelix"
    words = [
        f"dataset.path={folder}/all.csv",
        "dataset.target='Ionic conductivity (S cm-1)'",
        "dataset.structure=ID",
        f"dataset.structures={folder}/cifs",
    ]
    with pytest.raises(DataError, match=r"given away by 'IC \(Bulk\)'"):
        compose(["task=property", *words]).task.dataset.load()


def test_rows_of_one_batch_or_measured_by_several_people_are_twins():
    def groups(table):
        return prepared(table).samples.rows().groups.tolist()

    assert groups(experiment().assign(Batch=[f"B-{n // 4}" for n in ROWS])) == list(ROWS // 4)
    assert groups(experiment().assign(Batch=[f"B-{n // 10}" for n in ROWS])) == list(ROWS)
    assert groups(experiment().assign(**{"batch (kg)": ROWS // 4 + 0.5})) == list(ROWS)
    people = enumerate(["day shift", "late shift", "night shift"])
    again = pd.concat(
        [experiment(12).assign(operator=who, y=experiment(12, k).y) for k, who in people]
    )
    assert groups(again) == list(range(12)) * 3
