"""The materials assignment: its stages, and the whole command."""

import re

import numpy as np
import pandas as pd
import shap
from sklearn.ensemble import RandomForestRegressor

from benchmarks.measure import (
    TRAIN,
    Comparison,
    empty_folder,
    median_run,
    median_seconds,
    run_command,
    script,
)
from benchmarks.peers import notebook
from labrun.config.composing import compose
from labrun.data.download import fetch
from labrun.explain.trees import tree_shap
from labrun.materials.featurizer import FormulaFeaturizer
from labrun.search.loop import Searcher
from labrun.search.strategies import mei
from labrun.search.surrogates import Forest


def workbook():
    dataset = compose(["task=tc"]).task.dataset
    return fetch(dataset.file, dataset.url, dataset.sha256)


def stages(seed):
    table = pd.read_excel(workbook())
    featurizer = FormulaFeaturizer(final_y_is_yttrium=True, on_error="nan")
    yield Comparison(
        f"features of {len(table):,} formulas",
        "matminer",
        median_seconds(lambda: notebook.featurize(table.Components), 1),
        median_seconds(lambda: featurizer.transform(table.Components), 5),
    )

    rows = pd.DataFrame(featurizer.transform(table.Components)).assign(Tc=table.Tc).dropna()
    rows = rows.sample(2000, random_state=seed).to_numpy()
    features, tc = rows[:, :-1], rows[:, -1]
    forest = RandomForestRegressor(100, random_state=seed, n_jobs=-1).fit(features[400:], tc[400:])
    yield Comparison(
        "SHAP of 400 rows",
        "shap",
        median_seconds(lambda: shap.TreeExplainer(forest).shap_values(features[:400]), 1),
        median_seconds(lambda: tree_shap(forest, features[:400]), 5),
    )

    columns = np.argsort(-forest.feature_importances_)[:30]
    step = features[:60, columns], tc[:60], features[60:100, columns]
    searcher, rng = Searcher(Forest(), mei, 10), np.random.default_rng(seed)
    median_seconds(
        lambda: notebook.search_step(*step, notebook.SCORES[0]), 10
    )  # lets Java compile its hot code
    yield Comparison(
        "a search step: 10 fits of 60 × 30",
        "lolopy",
        median_seconds(lambda: notebook.search_step(*step, notebook.SCORES[0]), 15),
        median_seconds(lambda: searcher.choose(*step, rng), 51),
    )


def notebook_run(seed, labrun_output):
    steps = ",".join(re.findall(r"/evaluations +(\d+)", labrun_output))
    return run_command(script("notebook.py", workbook(), seed, steps))


def command(seed):
    words = [*TRAIN, "experiment=assignment", f"seed={seed}"]
    with empty_folder() as kernels:
        first = run_command(words, NUMBA_CACHE_DIR=str(kernels))
        ours = median_run(words, NUMBA_CACHE_DIR=str(kernels))
    peer = notebook_run(seed, ours.output)
    memory = f"{ours.megabytes:.0f} MB against {peer.megabytes:.0f} MB"
    yield Comparison(
        f"the assignment, group {seed}", "notebook", peer.seconds, ours.seconds, memory
    )
    yield Comparison("its first run, which compiles", "notebook", peer.seconds, first.seconds)
