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


def groups():
    with empty_folder() as folder:
        done = run_command([*TRAIN, "-m", "experiment=assignment_auto"], folder)
        means = pd.read_csv(next(folder.rglob("results.csv"))).mean(numeric_only=True)
    scores = f"{means['test/mae']:.4g} | {means['test/coverage_90']:.1%}"
    return f"| assignment_auto | {scores} | {done.seconds:.0f} s | {done.megabytes:.0f} MB |"


if __name__ == "__main__":
    print("| recipe | MAE | inside the 90% interval | time | memory |\n" + "| --- " * 5 + "|")
    for name in sys.argv[1:] or [*BENCHMARKS, "assignment_auto"]:
        print(groups() if name == "assignment_auto" else recipe(name), flush=True)
