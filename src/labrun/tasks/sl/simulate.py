"""Replaying searches on a pool whose values are all known."""

import itertools
from collections import defaultdict

import numpy as np
import pandas as pd

from labrun.data.samples import Samples
from labrun.errors import DataError
from labrun.progress import Progress
from labrun.result import Result
from labrun.search.loop import Pick
from labrun.search.statistics import Trajectory
from labrun.tasks.sl.config import SequentialLearningConfig
from labrun.tasks.sl.pool import blind_sets, course_sets, draw_pool, starting_set
from labrun.tasks.sl.report import add_searches
from labrun.tasks.supervised.study import study


def simulate(config: SequentialLearningConfig, progress: Progress) -> Result:
    sl, ranked = config.sl, study(config, progress)
    result, pool = ranked.result, draw_pool(ranked.samples, config)
    merit = sl.sign * pool.target.to_numpy(float)
    if not (varying := list(pool.inputs.columns[pool.inputs.nunique() > 1])):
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
                sets = blind_sets(pool.take(start), varying, config.shap.threshold, config.seed)
            if repeat == 0:
                result.tables["sl/pool.csv"] = _pool_table(pool, start, sets["all"])
            for features, strategy in searches:
                searcher = sl.searcher(strategy, config.surrogate)
                table = pool.inputs[sets[features]].to_numpy(float)
                rng = np.random.default_rng([config.seed, repeat])
                picks = searcher.search(table, merit, start, rng, sl.budget)
                picked = np.array([pick.position for pick in picks])
                trajectories[features, strategy].append(Trajectory(merit, start, picked))
                search = {"features": features, "strategy": strategy, "repeat": repeat + 1}
                rows += [
                    search | _pick_row(pool, step, pick, sl.sign)
                    for step, pick in enumerate(picks, 1)
                ]
                progress.advance()
    result.tables["sl/picks.csv"] = pd.DataFrame(rows)
    add_searches(result, trajectories, pool, config)
    return result


def _pool_table(pool: Samples, start: np.ndarray, features: list[str]) -> pd.DataFrame:
    known = np.isin(np.arange(len(pool)), start)
    heading = pd.DataFrame({"formula": pool.names, "value": pool.target, "known_at_start": known})
    return heading.join(pool.inputs[features], rsuffix=" (input)").reset_index(drop=True)


def _pick_row(pool: Samples, step: int, pick: Pick, sign: int) -> dict[str, object]:
    return {
        "step": step,
        "formula": pool.names.iloc[pick.position],
        "value": pool.target.iloc[pick.position],
        "predicted": sign * pick.predicted,
        "spread": pick.spread,
        "votes": pick.votes,
    }
