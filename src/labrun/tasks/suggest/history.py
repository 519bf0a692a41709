"""A campaign's history, which each round hands to the next. Stored runs hold its fields."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from labrun.data.inputs import keys
from labrun.errors import SetupError
from labrun.tasks.suggest.campaign import Campaign

FORMAT_VERSION = 2


@dataclass
class History:
    rounds: list[dict[str, Any]] = field(default_factory=list)
    """Each round's numbers of `measurements` (rows) and `results` (cells and failures), and its
    best rows as `front`. In place of the last two, format 1 has the `lowest` and `highest`."""
    forecasts: list[dict[str, Any]] = field(default_factory=list)
    """Each suggestion's `round`, `name`, `identity`, `predicted` and `uncertainty`. Format 2 has
    one for each `outcome`."""

    @classmethod
    def read(cls, stored: dict[str, Any]) -> Self:
        if stored["format_version"] > FORMAT_VERSION:
            raise SetupError(
                "This campaign was stored by a newer labrun. Upgrade to go on with it."
            )
        return cls(stored["rounds"], stored["forecasts"])

    def stored(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, **vars(self)}

    def enter(self, campaign: Campaign) -> int:
        """Return the campaign's round. A run with no new measurements repeats its round."""
        objective, measured = campaign.objective, campaign.measured
        # Rows that are set aside count, since other settings may make them usable.
        targets = campaign.results[campaign.status == "measured"].iloc[:, : len(objective.targets)]
        best = objective.best_rows(campaign.results.to_numpy()) & measured
        state = {
            "measurements": int(measured.sum()),
            "results": int(targets.count().sum() + (campaign.status == "failed").sum()),
            "front": campaign.results.loc[best, targets.columns].to_numpy().tolist(),
        }
        # Format 1 did not count failures.
        gains = [
            state[key] - earlier[key]
            for earlier in self.rounds
            for key in ["results" if "results" in earlier else "measurements"]
        ]
        is_new = not gains or gains[-1] > 0
        position = gains.index(0) if 0 in gains else len(gains) - (not is_new)
        self.rounds[position : position + 1] = [state]
        return position + 1

    def fronts(self, direction: int) -> list[np.ndarray]:
        """Return the targets' values in each round's best rows."""
        end = "highest" if direction > 0 else "lowest"
        return [
            np.array(each["front"] if "front" in each else [[each[end]]], float)
            for each in self.rounds
        ]

    def add(self, number: int, campaign: Campaign, batch: pd.DataFrame) -> None:
        identities = campaign.identity.loc[batch.index].to_dict("index")
        self.forecasts += [
            {
                "round": number,
                "name": str(campaign.names[row]),
                "identity": identity,
                "outcome": outcome,
                "predicted": float(batch.loc[row, predicted]),
                "uncertainty": float(batch.loc[row, uncertainty]),
            }
            for row, identity in identities.items()
            for outcome, (predicted, uncertainty) in campaign.headings.items()
        ]

    def outcomes(self, number: int, campaign: Campaign, outcome: str) -> pd.DataFrame:
        """Return the last forecast of each earlier suggestion that has been measured since."""
        measured, rows, first = campaign.identity[campaign.measured], [], campaign.layout.target
        earlier = [
            forecast
            for forecast in self.forecasts
            if forecast["round"] < number and forecast.get("outcome", first) == outcome
        ]
        # The inputs may differ from round to round, as the sheet gains columns.
        for columns in {tuple(forecast["identity"]) for forecast in earlier}:
            alike = [forecast for forecast in earlier if tuple(forecast["identity"]) == columns]
            if shared := [name for name in columns if name in measured]:
                key = keys(pd.DataFrame([forecast["identity"] for forecast in alike])[shared])
                results = campaign.results[outcome].groupby(keys(measured[shared])).mean()
                rows.append(pd.DataFrame(alike).assign(key=key, measured=key.map(results)))
        columns = ("round", "name", "predicted", "uncertainty", "measured")
        if not rows:
            return pd.DataFrame(columns=list(columns))
        table = pd.concat(rows).dropna(subset="measured").sort_values("round", kind="stable")
        return table.drop_duplicates("key", keep="last")[list(columns)].dropna(ignore_index=True)
