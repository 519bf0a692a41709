"""Fitting the surrogates to a campaign, and ranking its candidates."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from labrun.data.inputs import average_repeats
from labrun.models.scales import log_note
from labrun.search import strategies
from labrun.search.batch import space_filling
from labrun.search.loop import Searcher
from labrun.search.objective import Objective, Outcome
from labrun.search.recommender import Recommender, by_outcome, ranking
from labrun.search.surrogates import Surrogate
from labrun.tasks.suggest.campaign import Campaign
from labrun.tasks.suggest.config import SuggestConfig
from labrun.tasks.suggest.reasons import in_words, shap_values

_FEWEST_ROWS_VALIDATED, _MOST_ROWS_VALIDATED = 10, 300
_REACHES = np.geomspace(0.5, 0.05, 7)
_FEWEST_PARENTS, _MOST_PARENTS, _OFFSPRING = 3, 10, 700
_SUCCESS = Outcome("chance_of_success", low=0.5)  # 1 for a row with a result, 0 for a failed one


def rank(campaign: Campaign, config: SuggestConfig) -> tuple[Campaign, pd.DataFrame]:
    """Return the campaign with any new candidates, and the forecast of each candidate.

    The batch comes first, in its order, and then the others by their score.
    """
    size, fitted = config.sl.batch_size, Fitted.to(campaign, config)
    if fitted is None:
        rows = campaign.features.to_numpy(float)
        tried = rows[campaign.measured | campaign.failed | campaign.pending]
        table = pd.DataFrame(index=np.flatnonzero(campaign.open))
        chosen = space_filling(tried, rows[campaign.open], size, config.seed)
        order, reasons = np.arange(len(table)), [""] * len(chosen)
    else:
        logs = [log_note(o.name) for o in fitted.recommender.objective.outcomes if o.is_log]
        campaign = _refined(replace(campaign, notes=campaign.notes + logs), fitted, size)
        rows, forecasts, pending = fitted.forecast(campaign)
        scores = fitted.recommender.scores(rows, forecasts)
        picks = fitted.recommender.batch(size, rows, forecasts, scores, pending)
        chosen, order = [pick.position for pick in picks], ranking(scores)
        table, reasons = fitted.table(forecasts, campaign), fitted.reasons(rows[chosen])
    chances = [name for name in table if name.startswith("chance_")]
    table = table.reindex(columns=[*np.ravel(list(campaign.headings.values())), *chances])
    table.insert(0, "rank", pd.Series(range(1, len(chosen) + 1), table.index[chosen], "Int64"))
    table["reasons"] = pd.Series(reasons, table.index[chosen])
    return campaign, table.iloc[order].sort_values("rank", kind="stable")


@dataclass(frozen=True)
class Fitted:
    """Surrogates of those outcomes that have enough results, on the features that vary."""

    recommender: Recommender
    surrogate: Surrogate
    features: list[str]

    @classmethod
    def to(cls, campaign: Campaign, config: SuggestConfig) -> Self | None:
        tried, outcomes = campaign.measured | campaign.failed, list(campaign.objective.outcomes)
        results = campaign.results.assign(**{_SUCCESS.name: 1.0 * campaign.measured})
        results = average_repeats(campaign.identity[tried], results[tried])
        strategy = config.sl.strategies[0]
        surrogate = config.surrogate.for_strategy(strategy, 1)[0]
        learnable = (results.count() >= surrogate.min_rows) & (results.nunique() > 1)
        objective = Objective(tuple(o for o in (*outcomes, _SUCCESS) if learnable[o.name]))
        table = campaign.features[tried | campaign.pending | campaign.open]
        features = list(table.columns[table.max() > table.min()])
        if not objective.targets or not features:
            return None
        searcher = Searcher.of(
            config.sl, strategy, config.surrogate, objective, config.dataset.scale
        )
        if strategy == "auto" and len(campaign.points):
            # An endless space always has far corners, whose upper bounds would draw every pick.
            searcher = replace(searcher, score=strategies.ei)
        recommender = searcher.fit(
            campaign.features.loc[results.index, features].to_numpy(float),
            results[objective.names].to_numpy(),
            campaign.features.loc[campaign.open, features].to_numpy(float),
            np.random.default_rng(config.seed),
        )
        return cls(recommender, surrogate, features)

    def forecast(
        self, campaign: Campaign, earlier: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the candidates, their forecasts, and the pending rows.

        `earlier` holds the forecasts from before candidates were added.
        """
        table = campaign.features.reindex(columns=self.features, fill_value=0).to_numpy(float)
        rows, forecasts = table[campaign.open], [] if earlier is None else [earlier]
        if (done := 0 if earlier is None else earlier.shape[2]) < len(rows):
            forecasts.append(self.recommender.predict(rows[done:]))
        joined = np.concatenate(forecasts, axis=2)
        # What the sheet already tells of a candidate, such as its cost, is certain.
        objective = self.recommender.objective
        given = campaign.results[campaign.open].reindex(columns=objective.names).to_numpy()
        is_given = ~np.isnan(given)
        joined[:, 0, is_given], joined[:, 1, is_given] = objective.scaled(given)[is_given], 0
        return rows, joined, table[campaign.pending]

    def table(self, forecasts: np.ndarray, campaign: Campaign) -> pd.DataFrame:
        fit, (mean, spread) = self.recommender, forecasts.mean(axis=0)
        measured = by_outcome(fit.objective, fit.known, fit.values)
        columns: dict[str, np.ndarray] = {}
        for i, outcome in enumerate(fit.objective.outcomes):
            wider = spread[:, i] * _widening(self.surrogate, *measured[i], fit.rng)
            if outcome is not _SUCCESS:
                columns |= zip(
                    campaign.headings[outcome.name], outcome.in_unit(mean[:, i], wider), strict=True
                )
            if outcome.is_limited:
                name = outcome.name if outcome is _SUCCESS else "chance_within_limits"
                columns[name] = columns.get(name, 1) * np.exp(outcome.log_chance(mean[:, i], wider))
        return pd.DataFrame(columns, np.flatnonzero(campaign.open))

    def reasons(self, batch: np.ndarray) -> list[str]:
        fit, texts = self.recommender, []
        for target, model in zip(fit.objective.targets, fit.models, strict=False):
            effects = (target.direction or 1) * shap_values(model, batch, fit.known, fit.rng)
            prefix = f"{target.name}: " * (len(fit.objective.targets) > 1)
            pairs = zip(batch, effects, strict=True)
            texts.append([prefix + in_words(self.features, *x, target.is_log) for x in pairs])
        return [" | ".join(parts) for parts in zip(*texts, strict=True)]


def _refined(campaign: Campaign, fitted: Fitted, size: int) -> Campaign:
    """Where the grid is only a sample, add candidates ever closer around a provisional batch."""
    fit, grid, forecasts = fitted.recommender, campaign.grid, None
    if grid is None or campaign.points.empty or fit.score is strategies.random:
        return campaign
    best = campaign.measured & campaign.objective.best_rows(campaign.results.to_numpy())
    parents = grid.points(campaign.identity[best], campaign.points.to_numpy()[0])
    for reach in _REACHES:
        rows, forecasts, pending = fitted.forecast(campaign, forecasts)
        count = int(np.clip(size, _FEWEST_PARENTS, _MOST_PARENTS))
        picks = fit.batch(count, rows, forecasts, fit.scores(rows, forecasts), pending)
        chosen = np.flatnonzero(campaign.open)[[pick.position for pick in picks]]
        parents = np.vstack([parents, campaign.points.reindex(chosen).dropna()])
        if len(parents):
            campaign = campaign.with_points(
                grid, grid.space.near(parents, _OFFSPRING, reach, fit.rng)
            )
        parents = parents[:0]
    return campaign


def _widening(
    surrogate: Surrogate, known: np.ndarray, values: np.ndarray, rng: np.random.Generator
) -> float:
    """Return the factor by which cross-validated errors exceed the surrogate's spread."""
    rows, ratios = rng.permutation(len(values))[:_MOST_ROWS_VALIDATED], []
    if len(rows) < _FEWEST_ROWS_VALIDATED:
        return 1.0
    for held in np.array_split(rows, 5):
        kept = np.setdiff1d(rows, held)
        ((mean, spread),) = surrogate.fit(known[kept], values[kept], known[held], [0])(known[held])
        ratios += list(abs(mean - values[held])[spread > 0] / spread[spread > 0])
    return max(np.quantile(ratios or [0], 0.9) / ndtri(0.95), 1.0)
