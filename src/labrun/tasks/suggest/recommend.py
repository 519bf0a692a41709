"""Ranking the candidates, and saying why."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from labrun.explain.trees import tree_shap
from labrun.models.trees.forest import Forest
from labrun.progress import Progress
from labrun.result import Handover, Result
from labrun.search.loop import Ranking
from labrun.search.surrogates import Surrogate
from labrun.tasks.suggest.board import Board, keys, read_board
from labrun.tasks.suggest.config import Suggest
from labrun.tasks.suggest.history import History
from labrun.tasks.suggest.report import round_report
from labrun.tracking.campaigns import recall

_REASONS = 3
_FEWEST_ROWS_VALIDATED, _MOST_ROWS_VALIDATED = 10, 300


def recommend(config: Suggest, progress: Progress) -> Result:
    board = read_board(config, progress)
    with progress.stage("search"):
        ranked = rank(board, config)
    campaign = config.campaign or f"{config.sl.goal} {board.layout.target} in {board.source.name}"
    earlier = recall(campaign)
    history = History.read(earlier.notes) if earlier else History()
    number = history.enter(board)
    history.add(number, board, ranked.dropna(subset="rank"))
    result = round_report(board, ranked, history, number, config)
    result.handover = Handover(campaign, history.stored())
    result.tags |= {"campaign": campaign, "campaign.round": str(number)}
    if earlier:
        result.tags["campaign.previous_run"] = earlier.run_id
    return result


def rank(board: Board, config: Suggest) -> pd.DataFrame:
    """Return every candidate's forecast: the batch in its order, then the others by their score."""
    sl, rng = config.sl, np.random.default_rng(config.seed)
    table = board.features.to_numpy(float)
    varies = np.ptp(table[board.measured | board.pending | board.open], axis=0) > 0
    known, candidates, pending = (
        table[np.ix_(rows, varies)] for rows in (board.measured, board.open, board.pending)
    )
    # Repeats of one experiment count once, at their mean.
    repeats = keys(board.identity[board.measured])
    means = board.answers[board.measured].groupby(repeats).transform("mean")
    known, merit = known[~repeats.duplicated()], sl.sign * means[~repeats.duplicated()].to_numpy()

    searcher = sl.searcher(sl.strategies[0], config.surrogate)
    can_learn = len(merit) >= searcher.surrogate.min_rows and np.ptp(merit) > 0 and varies.any()
    if can_learn:
        ranking = searcher.rank(known, merit, candidates, rng)
        widening = _widening(searcher.surrogate, known, merit, rng)
        ranking = replace(ranking, spread=ranking.spread * widening)
    else:
        ranking, pending = Ranking.at_random(len(candidates), rng), np.vstack([known, pending])
    chosen = [pick.position for pick in ranking.batch(sl.batch_size, candidates, pending)]

    ranked = pd.DataFrame(
        {"rank": np.nan, "predicted": sl.sign * ranking.mean, "uncertainty": ranking.spread},
        np.flatnonzero(board.open),
    ).assign(reasons="")
    ranked.loc[ranked.index[chosen], "rank"] = np.arange(1, len(chosen) + 1)
    if can_learn:
        names = board.features.columns[varies]
        reasons = _reasons(known, sl.sign * merit, candidates[chosen], names, config.seed)
        ranked.loc[ranked.index[chosen], "reasons"] = reasons
    by_score = np.argsort(-ranking.scores.clip(-1e300, 1e300).mean(axis=0), kind="stable")
    return ranked.iloc[by_score].sort_values("rank", kind="stable").astype({"rank": "Int64"})


def _widening(
    surrogate: Surrogate, known: np.ndarray, merit: np.ndarray, rng: np.random.Generator
) -> float:
    """Return how many times its spread the surrogate errs by, in cross-validation."""
    rows, ratios = rng.permutation(len(merit))[:_MOST_ROWS_VALIDATED], []
    if len(rows) < _FEWEST_ROWS_VALIDATED:
        return 1.0
    for held in np.array_split(rows, 5):
        fitted = np.setdiff1d(rows, held)
        ((mean, spread),) = surrogate.forecasts(known[fitted], merit[fitted], known[held], [0])
        ratios += list(abs(mean - merit[held])[spread > 0] / spread[spread > 0])
    return max(np.quantile(ratios or [0], 0.9) / ndtri(0.95), 1.0)


def _reasons(
    known: np.ndarray, values: np.ndarray, batch: np.ndarray, names: pd.Index, seed: int
) -> list[str]:
    """Name the features that move each row furthest from the average, by SHAP on extra trees."""
    forest = Forest.grow(known, values, 30, known.shape[1] // 3, seed)
    effects = tree_shap(forest, batch)[0][..., 0]
    return [
        "; ".join(
            f"{names[i]} = {row[i]:.4g} ({effect[i]:+.2g})"
            for i in np.argsort(-abs(effect), kind="stable")[:_REASONS]
            if effect[i]
        )
        for row, effect in zip(batch, effects, strict=True)
    ]
