"""Replaying searches on a pool whose values are all known."""

import itertools
from collections import defaultdict

import numpy as np
import pandas as pd

from labrun.errors import DataError
from labrun.progress import Progress
from labrun.result import Result
from labrun.search.loop import Searcher
from labrun.search.recommender import Pick
from labrun.search.statistics import Trajectory
from labrun.tasks.sl.config import SequentialLearningConfig
from labrun.tasks.sl.fronts import add_fronts
from labrun.tasks.sl.pool import (
    Pool,
    blind_sets,
    course_sets,
    draw_pool,
    split_outcomes,
    starting_set,
)
from labrun.tasks.sl.report import add_searches
from labrun.tasks.supervised.study import study


def simulate(config: SequentialLearningConfig, progress: Progress) -> Result:
    first_target, others = split_outcomes(config)
    sl, ranked = config.sl, study(first_target, progress)
    result, pool = ranked.result, draw_pool(ranked.samples, others, config)
    inputs, merit = pool.samples.inputs, pool.merit
    if (varying := inputs.loc[:, inputs.nunique() > 1]).empty:
        raise DataError("The pool's rows all have the same inputs.")
    searches = list(itertools.product(("relevant", "all"), dict.fromkeys(sl.strategies)))
    trajectories, rows = defaultdict(list), []
    with progress.stage("search", len(searches) * sl.repeats):
        for repeat in range(sl.repeats):
            start = starting_set(merit, config, np.random.default_rng([config.seed, repeat, 1]))
            if config.dataset.course_ranking and ranked.importance is not None:
                n_relevant = int(result.metrics["shap/n_relevant"])
                sets = course_sets(list(ranked.importance.index), n_relevant, sl.n_features)
            else:
                sets = blind_sets(
                    varying.iloc[start], pool.values[start], config.shap.threshold, config.seed
                )
            if repeat == 0:
                result.tables["sl/pool.csv"] = _pool_table(pool, start, sets["all"])
            for features, strategy in searches:
                searcher = Searcher.of(
                    sl, strategy, config.surrogate, pool.objective, config.dataset.scale
                )
                table = inputs[sets[features]].to_numpy(float)
                rng = np.random.default_rng([config.seed, repeat])
                picks = searcher.search(table, pool.values, start, rng, sl.budget)
                picked = np.array([pick.position for pick in picks])
                trajectories[features, strategy].append(Trajectory(merit, start, picked))
                search = {"features": features, "strategy": strategy, "repeat": repeat + 1}
                rows += [search | _pick_row(pool, step, pick) for step, pick in enumerate(picks, 1)]
                progress.advance()
    result.tables["sl/picks.csv"] = pd.DataFrame(rows)
    add = add_fronts if len(sl.goals) > 1 else add_searches
    add(result, trajectories, pool, config)
    return result


def _pool_table(pool: Pool, start: np.ndarray, features: list[str]) -> pd.DataFrame:
    samples, known = pool.samples, np.isin(np.arange(len(pool.values)), start)
    outcomes = dict(zip(_headings(pool, "value"), pool.values.T, strict=True))
    heading = pd.DataFrame({"formula": samples.names, **outcomes, "known_at_start": known})
    return heading.join(samples.inputs[features], rsuffix=" (input)").reset_index(drop=True)


def _pick_row(pool: Pool, step: int, pick: Pick) -> dict[str, object]:
    row = {"step": step, "formula": pool.samples.names.iloc[pick.position]}
    kinds = {
        "value": pool.values[pick.position],
        "predicted": pick.predicted,
        "spread": pick.spread,
    }
    for kind, numbers in kinds.items():
        row |= zip(_headings(pool, kind), numbers, strict=True)
    return row | {"votes": pick.votes}


def _headings(pool: Pool, kind: str) -> list[str]:
    names = pool.objective.names
    return [f"{kind} {name}" for name in names] if len(names) > 1 else [kind]
