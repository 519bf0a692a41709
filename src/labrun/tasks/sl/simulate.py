"""The course's comparison: every strategy on two feature sets, from the worst half of a pool."""

import itertools

import numpy as np
import pandas as pd

from labrun.data.samples import Samples
from labrun.errors import DataError
from labrun.figures import search as charts
from labrun.progress import Progress
from labrun.result import Result, Section
from labrun.search.loop import Searcher, picks_by_chance
from labrun.search.strategies import SCORES
from labrun.tasks.sl.config import SequentialLearning
from labrun.tasks.supervised.study import study


def simulate(config: SequentialLearning, progress: Progress) -> Result:
    sl = config.sl
    ranked = study(config, progress)
    result = ranked.result
    if ranked.samples.is_classification:
        raise DataError("A search needs a target that is a number, and this one is a class.")
    assert ranked.importance is not None
    n_relevant = int(result.metrics["shap/n_relevant"])
    sets = feature_sets(list(ranked.importance.index), n_relevant, sl.n_features)
    pool = ranked.samples.draw(sl.pool_size, config.seed, "sl.pool_size")
    sign = 1 if sl.goal == "max" else -1
    merit = sign * pool.target.to_numpy(float)
    # Of materials that tie at the edge of the starting set, the earlier in the pool is known.
    start = np.argsort(merit, kind="stable")[: sl.n_start]
    if merit[start].max() == merit.max():
        raise DataError("The starting set already holds the pool's best value. Lower sl.n_start.")

    rows = []
    searches = list(itertools.product(sets, dict.fromkeys(sl.strategies)))
    with progress.stage("search", len(searches)):
        for features, strategy in searches:
            searcher = Searcher(config.surrogate, SCORES[strategy], sl.n_fits)
            table = pool.inputs[sets[features]].to_numpy(float)
            found = searcher.search(table, merit, start, np.random.default_rng(config.seed))
            rows += [
                {
                    "features": features,
                    "strategy": strategy,
                    "repeat": 1,
                    "step": step,
                    "formula": pool.names.iloc[pick.position],
                    "value": pool.target.iloc[pick.position],
                    "predicted": sign * pick.predicted,
                    "spread": pick.spread,
                    "votes": pick.votes,
                }
                for step, pick in enumerate(found, start=1)
            ]
            progress.advance()

    known = np.isin(np.arange(len(pool)), start)
    heading = pd.DataFrame({"formula": pool.names, "value": pool.target, "known_at_start": known})
    result.tables["sl/pool.csv"] = heading.join(pool.inputs[sets["all"]]).reset_index(drop=True)
    _add_searches(result, pd.DataFrame(rows), pool, sign, start, sets)
    return result


def feature_sets(ranking: list[str], n_relevant: int, size: int) -> dict[str, list[str]]:
    """`all` is every relevant feature, then the least important ones until it has `size`."""
    relevant, others = ranking[:n_relevant], ranking[n_relevant:]
    return {"relevant": relevant, "all": relevant + others[::-1][: max(size - n_relevant, 0)]}


def _add_searches(
    result: Result,
    picks: pd.DataFrame,
    pool: Samples,
    sign: int,
    start: np.ndarray,
    sets: dict[str, list[str]],
) -> None:
    merit = sign * pool.target.to_numpy(float)
    by_chance = picks_by_chance(merit, len(start))
    searches = picks.groupby(["features", "strategy"], sort=False)
    counts = searches.size().rename("evaluations").reset_index()
    counts["vs_random"] = counts.evaluations / by_chance
    for row in counts.itertuples():
        result.metrics[f"sl/{row.features}/{row.strategy}/evaluations"] = row.evaluations
        result.metrics[f"sl/{row.features}/{row.strategy}/vs_random"] = row.vs_random
    result.tables["sl/picks.csv"] = picks
    curves = {
        key: sign * np.maximum.accumulate([merit[start].max(), *(sign * rows.value)])
        for key, rows in searches
    }
    best = int(merit.argmax())
    optimum = pool.target.iloc[best]
    section = Section(
        "Sequential learning",
        f"In a pool of {len(pool)} materials, the worst {len(start)} start as known. Each strategy "
        "measures one more at a time until it finds the best. MEI takes the best predicted value, "
        "MLI the likeliest improvement, and MU the most uncertain prediction. The relevant set has "
        f"{len(sets['relevant'])} features; the other adds the least important, "
        f"to make {len(sets['all'])}.",
        {
            "Best in the pool": str(pool.names.iloc[best]),
            f"Its {pool.target.name}": f"{optimum:.4g} {pool.unit}",
            "Evaluations by random search": f"{by_chance:.4g}",
        },
        {
            "sl/comparison.png": charts.comparison(counts),
            "sl/best_so_far.png": charts.best_so_far(curves, optimum, pool.target_label),
        },
        {"Evaluations until the best is found": counts.round(3)},
    )
    result.sections.insert(-1, section)
