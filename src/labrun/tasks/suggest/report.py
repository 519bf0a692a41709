"""The metrics, tables and report of one round of a campaign."""

import re

import numpy as np
import pandas as pd

from labrun.data.tables.columns import listed, without_unit
from labrun.figures import campaign as charts
from labrun.result import Result, Section
from labrun.search.pareto import hypervolume
from labrun.tasks.sections.data import add_data
from labrun.tasks.suggest.campaign import Campaign
from labrun.tasks.suggest.config import SuggestConfig
from labrun.tasks.suggest.history import History
from labrun.tasks.suggest.sheet import pasted_columns

_ROWS_SHOWN = 50


def round_report(
    campaign: Campaign, ranked: pd.DataFrame, history: History, number: int, config: SuggestConfig
) -> Result:
    result = Result(
        f"Round {number}: what to measure for {campaign.objective.aim}",
        {"campaign/round": number},
        notes=campaign.notes,
        source=campaign.source,
    )
    result.unit = without_unit(campaign.layout.target)[1]
    if not campaign.layout.inputs.formula:
        result.unused_settings.add("features")
    _add_batch(result, campaign, ranked, config)
    if campaign.measured.any():
        result.sections.append(Section("Progress"))
        _add_rounds(result, campaign, history, number)
        if len(campaign.objective.targets) > 1:
            _add_front(result, campaign, ranked.dropna(subset="rank"))
        _add_outcomes(result, campaign, history, number)
    target = campaign.layout.target
    first = ranked[["rank", *campaign.headings[target]]]
    if first.iloc[:, 1].notna().any():
        chart = charts.candidates(
            first.set_axis(["rank", "predicted", "uncertainty"], axis=1), target
        )
        result.sections.append(Section("All candidates", charts={"candidates.png": chart}))
    used = (campaign.measured | campaign.failed | campaign.pending).sum() + len(ranked)
    rejections = list(campaign.rejections.values())
    add_data(result, len(campaign.cells) - len(rejections), used, rejections, "rows")
    return result


def _add_batch(
    result: Result, campaign: Campaign, ranked: pd.DataFrame, config: SuggestConfig
) -> None:
    own = campaign.cells.drop(columns=pasted_columns(list(campaign.cells)))
    table = own.loc[ranked.index].infer_objects().join(ranked, lsuffix=" (yours)")
    batch = table.dropna(subset="rank")
    result.tables |= {"suggestions.csv": batch, "candidates.csv": table.drop(columns="reasons")}
    counts = {"measured": campaign.measured.sum(), "pending": campaign.pending.sum()}
    if campaign.failed.any():
        counts["failed"] = campaign.failed.sum()
    counts["candidates"] = len(ranked)
    result.metrics |= {f"campaign/{name}": count for name, count in counts.items()}
    means = {name: ranked.loc[batch.index, a].mean() for name, (a, _) in campaign.headings.items()}
    unknown = [name for name, mean in means.items() if np.isnan(mean)]
    result.metrics |= {
        _metric(campaign, name, "predicted"): means[name] for name in means if name not in unknown
    }
    shown = batch.dropna(axis="columns", how="all").head(_ROWS_SHOWN)
    result.preview = shown.drop(columns="reasons", errors="ignore")
    section = Section(
        "Measure these next",
        f"They are chosen by the strategy {config.sl.strategies[0]}, each as if those before it "
        "were measured. The uncertainty is a standard deviation, checked on the measured rows.",
        {name.capitalize(): f"{count:,}" for name, count in counts.items()},
        tables={"suggestions.csv; candidates.csv has the others too": result.preview},
    )
    if len(unknown) == len(means):
        section.text = ""
        result.notes.append(
            "There are too few results to learn from, so this batch only spreads out."
        )
    else:
        caption = "The features that move each prediction most, and by how much"
        section.tables[caption] = shown[["rank", "reasons"]]
        if unknown:
            result.notes.append(f"{listed(unknown)} has too few different results to count yet.")
    if len(batch) < config.sl.batch_size:
        result.notes.append(f"Only {len(batch)} candidates are left.")
    result.sections.append(section)


def _add_rounds(result: Result, campaign: Campaign, history: History, number: int) -> None:
    objective, section = campaign.objective, result.sections[-1]
    target, fronts = objective.targets[0], history.fronts(objective.targets[0].direction)[:number]
    if len(objective.targets) > 1:
        # Every round is measured from today's worst results, so that rounds compare.
        merits = objective.merits(campaign.results[campaign.measured].to_numpy())
        reference = pd.DataFrame(merits).min().to_numpy()
        key, label = "hypervolume", "Hypervolume"
        values = [hypervolume(objective.merits(f), reference) if f.size else 0 for f in fronts]
    else:
        key, label = "best", f"Best {target.name}"
        values = [front[0, 0] if front.size else np.nan for front in fronts]
    measurements = [each["measurements"] for each in history.rounds[:number]]
    rounds = pd.DataFrame(
        {"round": range(1, number + 1), "measurements": measurements, key: values}
    )
    result.tables["campaign/rounds.csv"] = rounds
    if not np.isnan(values[-1]):
        result.metrics[f"campaign/{key}"] = values[-1]
        section.numbers[label] = f"{values[-1]:.4g}"
    if not fronts[-1].size:
        result.notes.append("No row yet has all its results, and within the limits.")
    if number > 1:
        section.charts["campaign/progress.png"] = charts.progress(rounds, key, label)


def _add_front(result: Result, campaign: Campaign, batch: pd.DataFrame) -> None:
    objective, section = campaign.objective, result.sections[-1]
    results, names = campaign.results[campaign.measured], [t.name for t in objective.targets]
    best = objective.best_rows(results.to_numpy())
    front = campaign.cells.loc[results.index[best]].drop(
        columns=pasted_columns(list(campaign.cells))
    )
    result.tables["campaign/pareto.csv"] = front = front.infer_objects()
    section.tables["The Pareto front"] = front.head(_ROWS_SHOWN)
    section.charts["campaign/pareto.png"] = charts.pareto_front(
        results[names],
        best,
        objective.counts(results.to_numpy()),
        batch[[campaign.headings[name][0] for name in names]].to_numpy(float),
        batch[[campaign.headings[name][1] for name in names]].to_numpy(float),
        "The measured rows, and the suggestions' predictions with their uncertainty.",
    )


def _add_outcomes(result: Result, campaign: Campaign, history: History, number: int) -> None:
    section, tables = result.sections[-1], []
    for name in campaign.headings:
        if (outcomes := history.outcomes(number, campaign, name)).empty:
            continue
        last = outcomes[outcomes["round"] == outcomes["round"].max()]
        errors = (last.measured - last.predicted).abs()
        held = int((errors <= 2 * last.uncertainty).sum())
        result.metrics[_metric(campaign, name, "mae")] = errors.mean()
        result.metrics[_metric(campaign, name, "within_2sd")] = held / len(last)
        section.numbers |= {
            f"Mean error of round {last['round'].iloc[0]}'s {name}": f"{errors.mean():.3g}",
            f"{name} within twice its uncertainty": f"{held} of {len(last)}",
        }
        section.charts[_metric(campaign, name, "outcomes.png")] = charts.outcomes(outcomes, name)
        tables.append(outcomes.assign(column=name) if len(campaign.headings) > 1 else outcomes)
    if tables:
        table = result.tables["campaign/outcomes.csv"] = pd.concat(tables, ignore_index=True)
        last = table[table["round"] == table["round"].max()]
        section.tables["How the last predictions held"] = last.head(_ROWS_SHOWN)


def _metric(campaign: Campaign, outcome: str, name: str) -> str:
    """A lone target's metrics do without its name."""
    if outcome == campaign.layout.target and len(campaign.objective.targets) == 1:
        return f"campaign/{name}"
    return "campaign/{}/{}".format(re.sub(r"[^\w -]", "_", without_unit(outcome)[0]), name)
