"""Extra trees against scikit-learn's and LightGBM, and table runs against an older release.

python -m benchmarks.trees [CASE ...] [--old FOLDER]. The public tables need LABRUN_DATA.
"""

import argparse
import re
import sys
import time
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from sklearn import ensemble

from benchmarks import inputs, real_tables
from benchmarks.measure import ROOT, empty_folder, run_command
from labrun import cores
from labrun.config.composing import compose
from labrun.data.inputs import all_numbers
from labrun.models.trees.estimators import ExtraTreesClassifier, ExtraTreesRegressor
from labrun.progress import Progress
from labrun.tasks.supervised.prepare import prepare

SEED = 11


def numbers(n_rows, n_features, gaps=0.0):
    rng = np.random.default_rng(SEED)
    table = pd.DataFrame(rng.lognormal(size=(n_rows, n_features))).add_prefix("x")
    target = inputs.response(table.to_numpy(), SEED)
    return table.mask(rng.random(table.shape) < gaps).assign(y=target)


def categories(n_rows):
    codes = np.random.default_rng(SEED).integers([4, 6, 8, 12, 20, 30, 40], size=(n_rows, 7))
    table = pd.DataFrame(codes).add_prefix("x").map("kind {}".format)
    return table.assign(y=inputs.response(codes, SEED))


def many_classes(n_rows):
    table = numbers(n_rows, 40)
    return table.assign(y=pd.qcut(table.y, 20, labels=False).map("class {}".format))


TABLES = {
    "wide": lambda: numbers(800, 2000),
    "tall": lambda: numbers(50_000, 8),
    "small": lambda: numbers(100, 10),
    "gaps": lambda: numbers(5000, 40, gaps=0.2),
    "categorical": lambda: categories(8000),
    "classes": lambda: many_classes(6000),
    "formulas": lambda: inputs.materials(30_000, 30_000, SEED),
}
SHAPES = {name: (name, 1.0) for name in TABLES if name != "formulas"}
SHAPES |= {"wide-sqrt": ("wide", "sqrt"), "tall-sqrt": ("tall", "sqrt")}
RECIPES = {
    "expt_gap": ["task=property", "dataset=matbench_expt_gap"],
    "auto-expt_gap": ["experiment=matbench_expt_gap"],
    "auto-steels": ["experiment=matbench_steels"],
}
RUNS = [*RECIPES, "formulas", "wide", "tall", "categorical", "classes"]


def compare_fits(name, features, target, train, test, max_features=1.0):
    """Return a row of each library's fitting time and test error, at 100 trees."""
    shared = {"n_estimators": 100, "random_state": SEED}
    is_classes, threads = target.dtype == object, {"n_jobs": cores.available(), **shared}
    ours, theirs, booster = (
        (ExtraTreesClassifier, ensemble.ExtraTreesClassifier, lightgbm.LGBMClassifier)
        if is_classes
        else (ExtraTreesRegressor, ensemble.ExtraTreesRegressor, lightgbm.LGBMRegressor)
    )
    ours(1).fit(features[:9], target[:9])  # loads the compiled code
    seconds, cells = [], []
    for model in (
        ours(max_features=max_features, **shared),
        theirs(max_features=max_features, **threads),
        booster(verbose=-1, **threads),
    ):
        started = time.perf_counter()
        model.fit(features[train], target[train])
        seconds.append(time.perf_counter() - started)
        predicted = model.predict(features[test])
        error = np.mean(predicted != target[test] if is_classes else abs(predicted - target[test]))
        ratio = f" ({seconds[-1] / seconds[0]:.1f}x)" if len(seconds) > 1 else ""
        cells += [f"{seconds[-1]:.3g} s{ratio}", f"{error:.4g}"]
    return row(name, f"{len(train):,} × {features.shape[1]:,}", *cells)


def fit(name):
    if name in real_tables.NAMES:
        task = compose(real_tables.overrides(name)).task
        samples = prepare(task.dataset, task.features, Progress()).samples
        fold = samples.rows().hold_out(0.2, True, SEED)
        return compare_fits(
            name, all_numbers(samples.inputs).to_numpy(), samples.target.to_numpy(), *fold
        )
    source, max_features = SHAPES[name]
    table = TABLES[source]()
    target, fold = table.pop("y").to_numpy(), np.split(np.arange(len(table)), [len(table) * 4 // 5])
    return compare_fits(name, pd.get_dummies(table).to_numpy(float), target, *fold, max_features)


def train(release, overrides, **environment):
    """Run a whole command in a new folder. Return it, its scores, and its store's megabytes."""
    with empty_folder() as folder:
        command = [sys.executable, str(release / "train.py"), *overrides]
        done = run_command(command, folder, PYTHONPATH=str(release / "src"), **environment)
        files = [file.stat() for file in folder.rglob("*") if file.is_file()]
        stored = sum(file.st_size / file.st_nlink for file in files)  # hard links count once
    scores = re.findall(r"cv/(mae|accuracy|coverage_90) +(\S+)", done.output)
    return done, ", ".join(map(" ".join, scores)), stored / 1e6


def run(name, old):
    with empty_folder() as folder:
        overrides = RECIPES.get(name)
        if not overrides:
            TABLES[name]().to_csv(file := folder / "table.csv", index=False)
            overrides = ["task=property", f"dataset.path={file}", "dataset.target=y"]
        runs = {
            label: train(release, overrides)
            for label, release in [("this", ROOT), ("old", old)]
            if release
        }
    return "\n".join(
        row(
            name,
            label,
            f"{done.seconds:.1f} s",
            f"{done.seconds / runs['this'][0].seconds:.1f}x",
            scores,
            f"{done.megabytes:.0f} MB",
            f"{stored:.1f} MB",
        )
        for label, (done, scores, stored) in runs.items()
    )


def compiling(name):
    with empty_folder() as cache:
        first, second = (
            train(ROOT, RECIPES[name], NUMBA_CACHE_DIR=str(cache))[0].seconds for _ in range(2)
        )
    return row(name, f"{first:.1f} s", f"{second:.1f} s", f"{first - second:.1f} s")


def row(*cells):
    return f"| {' | '.join(cells)} |"


def main():
    fit_columns = (
        "table",
        "training rows × features",
        "labrun",
        "error",
        "scikit-learn",
        "error",
        "LightGBM",
        "error",
    )
    run_columns = "table", "release", "time", "ratio", "scores", "memory", "store"
    groups = {
        "fit": (fit, SHAPES, fit_columns),
        "public": (fit, real_tables.NAMES, fit_columns),
        "run": (lambda name: run(name, options.old), RUNS, run_columns),
        "compile": (
            compiling,
            ["expt_gap", "auto-steels"],
            ("run", "first", "second", "compiling"),
        ),
    }
    cases = [f"{group}:{name}" for group, (_, names, _) in groups.items() for name in names]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join([*groups, *cases]))
    parser.add_argument(
        "--old",
        type=lambda text: Path(text).resolve(),
        help="a checkout to compare runs with; run it once first, so that it is compiled",
    )
    options = parser.parse_args()
    if unknown := set(options.cases) - {*groups, *cases}:
        parser.error(f"no such case: {', '.join(unknown)}")
    for group, (measure, names, columns) in groups.items():
        wanted = set(options.cases or groups)
        if chosen := [name for name in names if wanted & {group, f"{group}:{name}"}]:
            print("", row(*columns), row(*["---"] * len(columns)), sep="\n")
            for name in chosen:
                print(measure(name), flush=True)


if __name__ == "__main__":
    main()
