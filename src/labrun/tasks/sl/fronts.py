"""The metrics, tables and report section of simulated searches for several targets."""

import pandas as pd

from labrun.figures import search as charts
from labrun.figures.campaign import pareto_front
from labrun.intervals import mean_with_interval
from labrun.result import Result, Section
from labrun.search.statistics import hypervolume_shares, padded, paired_differences
from labrun.tasks.sl.config import SequentialLearningConfig
from labrun.tasks.sl.pool import Pool
from labrun.tasks.sl.report import Trajectories, method


def add_fronts(
    result: Result, trajectories: Trajectories, pool: Pool, config: SequentialLearningConfig
) -> None:
    objective, repeated = pool.objective, config.sl.repeats > 1
    curves, counts, summary = {}, [], []
    for (features, strategy), repeats in trajectories.items():
        shares = [hypervolume_shares(objective, pool.values, s.start, s.picked) for s in repeats]
        curves[features, strategy] = padded(shares)
        search = {"features": features, "strategy": strategy}
        counts += [
            search | {"repeat": repeat, "evaluations": len(found) - 1, "hypervolume": found[-1]}
            for repeat, found in enumerate(shares, start=1)
        ]
        mean, low, high = mean_with_interval([found[-1] for found in shares], (0, 1))
        metrics = {"hypervolume": mean}
        if repeated:
            metrics |= {"hypervolume_low": low, "hypervolume_high": high}
        metrics["evaluations"] = mean_with_interval([len(s.picked) for s in repeats]).mean
        result.metrics |= {f"sl/{features}/{strategy}/{name}": x for name, x in metrics.items()}
        summary.append(search | metrics)
    table = result.tables["sl/counts.csv"] = pd.DataFrame(counts)

    features, strategy = "all", config.sl.strategies[0]
    picked = pool.values[trajectories[features, strategy][0].picked]
    caption = f"The pool, with the first search of {strategy.upper()} in orange."
    section = Section(
        "Sequential learning",
        method(pool, config),
        {"Rows on the pool's Pareto front": str(objective.best_rows(pool.values).sum())},
        {
            "sl/hypervolume.png": charts.progress_curves(
                curves,
                1,
                "Share of the pool's hypervolume",
                "The hypervolume after each pick." + " Bands are 95% intervals." * repeated,
            ),
            "sl/pareto.png": pareto_front(
                pd.DataFrame(pool.values, columns=objective.names).iloc[:, : len(config.sl.goals)],
                objective.best_rows(pool.values),
                objective.counts(pool.values),
                picked,
                None,
                caption,
            ),
        },
        {"The share of the pool's hypervolume at the end": pd.DataFrame(summary).round(3)},
    )
    if repeated and table.strategy.nunique() > 1:
        paired = result.tables["sl/paired.csv"] = paired_differences(table, "hypervolume")
        section.tables["Hypervolume of the first less the second, with 95% intervals"] = (
            paired.round(3)
        )
    result.sections.insert(-1, section)
