"""A million formulas."""

import re

import pandas as pd

from benchmarks.inputs import random_formulas
from benchmarks.measure import LABRUN, TRAIN, Comparison, empty_folder, median_seconds, run_command
from benchmarks.peers import notebook
from labrun.materials.featurizer import FormulaFeaturizer

COUNT, COUNT_TIMED = 1_000_000, 4_000


def scale(seed):
    formulas = random_formulas(COUNT, seed)
    peer = (
        median_seconds(lambda: notebook.featurize(formulas[:COUNT_TIMED]), 1) * COUNT / COUNT_TIMED
    )
    ours = median_seconds(lambda: FormulaFeaturizer(on_error="nan").transform(formulas), 1)
    scaled = f"matminer's time is scaled up from {COUNT_TIMED:,}"
    yield Comparison("features of a million formulas", "matminer", peer, ours, scaled)

    with empty_folder() as folder:
        pd.DataFrame({"formula": formulas}).to_csv(folder / "million.csv", index=False)
        run_id = re.search(r"Run +(\w+)", run_command([*TRAIN, "task=tc"], folder).output)[1]
        done = run_command([*LABRUN, "predict", run_id, "million.csv"], folder)
    memory = f"{done.megabytes:.0f} MB"
    yield Comparison(
        "labrun predict on them", "matminer's features alone", peer, done.seconds, memory
    )
