"""The accuracy of model=auto: python -m benchmarks.accuracy [NAME ...]. Needs LABRUN_DATA."""

import os
import re
import sys
from pathlib import Path

import pandas as pd

from benchmarks.measure import TRAIN, empty_folder, run_command

DATA = Path(os.environ["LABRUN_DATA"]).resolve()
STANEV = f"dataset.path={DATA}/as-saved/stanev2018_Supercon_data.csv"
BENCHMARKS = {
    "matbench_steels": [],
    "matbench_expt_gap": [],
    "matbench_jdft2d": [],
    "stanev_random": [STANEV],
    "stanev_grouped": [STANEV],
}


def recipe(name):
    done = run_command([*TRAIN, f"experiment={name}", *BENCHMARKS[name]])
    mae, coverage = (
        float(re.search(rf"cv/{key} +(\S+)", done.output)[1]) for key in ("mae", "coverage_90")
    )
    return (
        f"| {name} | {mae:.4g} | {coverage:.1%} | {done.seconds:.0f} s | {done.megabytes:.0f} MB |"
    )


def groups(*overrides):
    """Return the command and the mean scores of groups 101 to 120, which guided no choice."""
    with empty_folder() as folder:
        done = run_command([*TRAIN, "-m", "task=tc", "seed=range(101,121)", *overrides], folder)
        return done, pd.read_csv(next(folder.rglob("results.csv"))).mean(numeric_only=True)


def assignment():
    (done, means), (_, notebook) = groups("model=auto", "coverage=true"), groups()
    mae = f"{means['test/mae']:.4g}, against the notebook's {notebook['test/mae']:.4g}"
    scores = f"{mae} | {means['test/coverage_90']:.1%}"
    return f"| assignment | {scores} | {done.seconds:.0f} s | {done.megabytes:.0f} MB |"


if __name__ == "__main__":
    print("| recipe | MAE | inside the 90% interval | time | memory |\n" + "| --- " * 5 + "|")
    for name in sys.argv[1:] or [*BENCHMARKS, "assignment"]:
        print(assignment() if name == "assignment" else recipe(name), flush=True)
