"""A million formulas."""

import re
import sys

import numpy as np
import pandas as pd

from benchmarks.measure import TRAIN, Comparison, empty_folder, median_seconds, run_command
from benchmarks.peers import notebook
from labrun.materials.elements import ATOMIC_NUMBERS
from labrun.materials.featurizer import FormulaFeaturizer

COUNT, COUNT_TIMED = 1_000_000, 4_000


def random_formulas(count, seed):
    rng = np.random.default_rng(seed)
    symbols = [symbol for symbol in list(ATOMIC_NUMBERS)[2:83] if symbol not in ("Ne", "Ar")]
    terms = np.array([f"{symbol}{amount / 4:g}" for symbol in symbols for amount in range(1, 40)])
    rows = terms[rng.integers(len(terms), size=(count, 6))].tolist()
    return ["".join(row[:size]) for row, size in zip(rows, rng.integers(2, 7, count), strict=True)]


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
        program = [sys.executable, "-c", "from labrun.cli import main; main()"]
        done = run_command([*program, "predict", run_id, "million.csv"], folder)
    memory = f"{done.megabytes:.0f} MB"
    yield Comparison(
        "labrun predict on them", "matminer's features alone", peer, done.seconds, memory
    )
