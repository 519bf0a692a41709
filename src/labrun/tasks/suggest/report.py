"""The metrics, tables and report of one round of a campaign."""

import pandas as pd

from labrun.data.tables.columns import without_unit
from labrun.figures import campaign as charts
from labrun.result import Result, Section
from labrun.tasks.sections.data import add_data
from labrun.tasks.suggest.board import Board
from labrun.tasks.suggest.config import Suggest
from labrun.tasks.suggest.history import History
from labrun.tasks.suggest.sheet import ADDED_COLUMNS

_ROWS_SHOWN = 50


def round_report(
    board: Board, ranked: pd.DataFrame, history: History, number: int, config: Suggest
) -> Result:
    target, goal = board.layout.target, "highest" if config.sl.goal == "max" else "lowest"
    result = Result(
        f"Round {number}: what to measure for the {goal} {without_unit(target)[0]}",
        {"campaign/round": number},
        notes=[board.layout.note],
        source=board.source,
    )
    _add_batch(result, board, ranked, config)
    if board.measured.any():
        _add_progress(result, history, number, history.outcomes(number, board), target, goal)
    if ranked.predicted.notna().any():
        chart = charts.candidates(ranked, target)
        result.sections.append(Section("All candidates", charts={"candidates.png": chart}))
    used = board.measured.sum() + board.pending.sum() + len(ranked)
    add_data(result, len(board.cells) - len(board.rejections), used, board.rejections, "rows")
    return result


def _add_batch(result: Result, board: Board, ranked: pd.DataFrame, config: Suggest) -> None:
    target = board.layout.target
    own = board.cells
    if set(ADDED_COLUMNS) <= set(own):  # rows of an earlier suggestions.csv were pasted in whole
        own = own.drop(columns=list(ADDED_COLUMNS))
    table = own.loc[ranked.index].infer_objects().join(ranked, lsuffix=" (yours)")
    batch = table.dropna(subset="rank")
    result.tables |= {"suggestions.csv": batch, "candidates.csv": table.drop(columns="reasons")}
    counts = {
        "measured": board.measured.sum(),
        "pending": board.pending.sum(),
        "candidates": len(ranked),
    }
    result.metrics |= {f"campaign/{name}": count for name, count in counts.items()}
    if ranked.predicted.notna().all():
        result.metrics["campaign/predicted"] = ranked.predicted[batch.index].mean()
    shown = batch.drop(columns=target).dropna(axis="columns", how="all").head(_ROWS_SHOWN)
    result.preview = shown.drop(columns="reasons")
    section = Section(
        "Measure these next",
        f"They are chosen by the strategy {config.sl.strategies[0]}, and kept apart. "
        "The uncertainty is a standard deviation, checked on the measured rows. "
        f"The reasons are the features that move the predicted {target} most, and by how much.",
        {name.capitalize(): f"{count:,}" for name, count in counts.items()},
        tables={"suggestions.csv; candidates.csv has the others too": shown},
    )
    if ranked.predicted.isna().all():
        section.text = ""
        result.notes.append(
            "There are too few results to learn from, so this batch only spreads out."
        )
    if len(batch) < config.sl.batch_size:
        result.notes.append(f"Only {len(batch)} candidates are left.")
    result.sections.append(section)


def _add_progress(
    result: Result, history: History, number: int, outcomes: pd.DataFrame, target: str, goal: str
) -> None:
    rounds = pd.DataFrame(history.rounds[:number]).rename(columns={goal: "best"})
    rounds = rounds.assign(round=rounds.index + 1)[["round", "measurements", "best"]]
    result.tables["campaign/rounds.csv"] = rounds
    result.metrics["campaign/best"] = rounds.best.iloc[-1]
    section = Section("Progress", numbers={f"Best {target}": f"{rounds.best.iloc[-1]:.4g}"})
    result.sections.append(section)
    if number > 1:
        section.charts["campaign/progress.png"] = charts.progress(rounds, target)
    if (outcomes := outcomes.dropna()).empty:
        return
    result.tables["campaign/outcomes.csv"] = outcomes
    last = outcomes[outcomes["round"] == outcomes["round"].max()]
    errors = (last.measured - last.predicted).abs()
    held = int((errors <= 2 * last.uncertainty).sum())
    result.metrics |= {"campaign/mae": errors.mean(), "campaign/within_2sd": held / len(last)}
    section.numbers |= {
        f"Mean error of round {last['round'].iloc[0]}'s predictions": f"{errors.mean():.3g}",
        "Within twice their uncertainty": f"{held} of {len(last)}",
    }
    section.charts["campaign/outcomes.png"] = charts.outcomes(outcomes, target)
    section.tables["How the last predictions held"] = last.head(_ROWS_SHOWN)
