"""The metrics, tables and report section of simulated searches."""

import math
from statistics import fmean

import pandas as pd

from labrun.figures import search as charts
from labrun.intervals import mean_with_interval
from labrun.result import Result, Section
from labrun.search.config import STRATEGIES
from labrun.search.statistics import Trajectory, padded, paired_differences
from labrun.tasks.sl.config import ReplayConfig, SequentialLearningConfig
from labrun.tasks.sl.pool import Pool

Trajectories = dict[tuple[str, str], list[Trajectory]]
"""Each pair of features and strategy's repeats."""


def add_searches(
    result: Result, trajectories: Trajectories, pool: Pool, config: SequentialLearningConfig
) -> None:
    sl, example = config.sl, next(iter(trajectories.values()))[0]
    by_chance = example.by_chance(sl.budget)
    counts = result.tables["sl/counts.csv"] = pd.DataFrame(
        {
            "features": features,
            "strategy": strategy,
            "repeat": repeat,
            "evaluations": search.evaluations,
            "found_best": search.found_best,
        }
        for (features, strategy), repeats in trajectories.items()
        for repeat, search in enumerate(repeats, start=1)
    )
    summary = pd.DataFrame(
        _summary_row(result, *item, sl, by_chance) for item in trajectories.items()
    )

    samples, best, target = pool.samples, int(example.merit.argmax()), pool.objective.outcomes[0]
    bands = " Bands are 95% intervals." * (sl.repeats > 1)
    # A value to match is drawn as the distance from it. Until a row is within the limits, the
    # curve stays at the pool's worst value.
    sign, worst = target.direction or -1, target.merit(pool.values[:, 0]).min()
    best_so_far = {
        key: sign * padded([s.best_so_far() for s in repeats]).clip(worst)
        for key, repeats in trajectories.items()
    }
    label = f"Best {target.name}" if target.direction else f"Least distance from {target.goal:g}"
    section = Section(
        "Sequential learning",
        method(pool, config),
        {
            f"Best {samples.names.name} in the pool": str(samples.names.iloc[best]),
            f"Its {samples.target.name}": f"{samples.target.iloc[best]:.4g} {samples.unit}",
            "Evaluations by random search": f"{by_chance:.4g}",
        },
        {
            "sl/comparison.png": charts.comparison(summary),
            "sl/best_so_far.png": charts.progress_curves(
                best_so_far,
                sign * example.merit[best],
                f"{label} so far",
                f"The best value known after each pick. The grey line is the pool's best.{bands}",
            ),
        },
        {"Evaluations until the best is found": summary.dropna(axis="columns").round(3)},
    )
    if sl.repeats > 1 or sl.budget:
        found = {
            key: padded([s.top_found() for s in repeats]) for key, repeats in trajectories.items()
        }
        caption = f"The share of the pool's top 5% found, of those unknown at the start.{bands}"
        section.charts["sl/top_found.png"] = charts.progress_curves(
            found, 1, "Share of the top 5% found", caption
        )
    if sl.repeats > 1 and counts.strategy.nunique() > 1:
        paired = result.tables["sl/paired.csv"] = paired_differences(counts, "evaluations")
        section.tables["Evaluations of the first less the second, with 95% intervals"] = (
            paired.round(2)
        )
    if unfinished := (~counts.found_best).sum():
        result.notes.append(
            f"{unfinished} of {len(counts)} searches ran out of budget before finding the best. "
            f"Each counts as {sl.budget} evaluations, as it does for random search."
        )
    result.sections.insert(-1, section)


def _summary_row(
    result: Result,
    key: tuple[str, str],
    repeats: list[Trajectory],
    sl: ReplayConfig,
    by_chance: float,
) -> dict[str, object]:
    """Log one pair of features and strategy's metrics, and return them as a row."""
    mean, low, high = mean_with_interval(
        [search.evaluations for search in repeats], (1, sl.budget or math.inf)
    )
    metrics = {"evaluations": mean, "vs_random": mean / by_chance}
    if sl.repeats > 1 or sl.budget:
        metrics["acceleration"] = by_chance / mean
        metrics["enhancement"] = fmean(search.enhancement() for search in repeats)
    if sl.budget:
        metrics["out_of_budget"] = sum(not search.found_best for search in repeats)
    bounds = {"evaluations_low": low, "evaluations_high": high} if sl.repeats > 1 else {}
    result.metrics |= {
        f"sl/{key[0]}/{key[1]}/{name}": value for name, value in (metrics | bounds).items()
    }
    return {
        "features": key[0],
        "strategy": key[1],
        "evaluations": mean,
        "low": low,
        "high": high,
        **metrics,
    }


def method(pool: Pool, config: SequentialLearningConfig) -> str:
    sl = config.sl
    start = f"the worst {sl.n_start}" if sl.start == "worst" else f"{sl.n_start} at random"
    end = f"it has made {sl.budget} measurements" if sl.budget else "it finds the best"
    sets = (
        f"`all` adds the least important features to the relevant ones, to make {sl.n_features}."
        if config.dataset.course_ranking
        else "The relevant features are ranked on the starting rows alone."
    )
    strategies = " ".join(
        f"{name.upper()} takes {STRATEGIES[name]}." for name in sl.strategies if name in STRATEGIES
    )
    if not pool.objective.is_plain:
        strategies = f"The aim is {pool.objective.aim}."
    repeats = f" Figures are means of {sl.repeats} repeats." if sl.repeats > 1 else ""
    return (
        f"In a pool of {len(pool.values)}, {start} start as known. Each strategy measures "
        f"{sl.batch_size} more at a time until {end}. {strategies} {sets}{repeats}"
    )
