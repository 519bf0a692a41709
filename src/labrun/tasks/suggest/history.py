"""A campaign's history, which each round hands to the next. Stored runs hold its fields."""

from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from labrun.data.source import digest
from labrun.errors import SetupError
from labrun.tasks.suggest.board import Board, keys

FORMAT_VERSION = 1


@dataclass
class History:
    rounds: list[dict[str, Any]] = field(default_factory=list)
    """Each round's `measurements`, their `lowest` and `highest`, and a `digest` of their inputs."""
    forecasts: list[dict[str, Any]] = field(default_factory=list)
    """Each suggestion's `round`, `name`, `identity`, `predicted` and `uncertainty`."""

    @classmethod
    def read(cls, stored: dict[str, Any]) -> Self:
        if stored["format_version"] > FORMAT_VERSION:
            raise SetupError(
                "This campaign was stored by a newer labrun. Upgrade to go on with it."
            )
        return cls(stored["rounds"], stored["forecasts"])

    def stored(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, **vars(self)}

    def enter(self, board: Board) -> int:
        """Return the board's round. A run with no new measurements repeats its round."""
        answers = board.answers[board.measured]
        state = {
            "measurements": len(answers),
            "lowest": float(answers.min()),
            "highest": float(answers.max()),
            "digest": digest(sorted(keys(board.identity[board.measured]))),
        }
        digests = [earlier["digest"] for earlier in self.rounds] + [state["digest"]]
        position = digests.index(state["digest"])
        self.rounds[position : position + 1] = [state]
        return position + 1

    def add(self, number: int, board: Board, batch: pd.DataFrame) -> None:
        identities = board.identity.loc[batch.index].to_dict("records")
        self.forecasts += [
            {
                "round": number,
                "name": str(board.names[row.Index]),
                "identity": identity,
                "predicted": row.predicted,
                "uncertainty": row.uncertainty,
            }
            for row, identity in zip(batch.itertuples(), identities, strict=True)
        ]

    def outcomes(self, number: int, board: Board) -> pd.DataFrame:
        """Return the last forecast of each earlier suggestion that has been measured since."""
        measured, rows = board.identity[board.measured], []
        earlier = [forecast for forecast in self.forecasts if forecast["round"] < number]
        # The inputs may differ from round to round, as the sheet gains columns.
        for columns in {tuple(forecast["identity"]) for forecast in earlier}:
            alike = [forecast for forecast in earlier if tuple(forecast["identity"]) == columns]
            if shared := [name for name in columns if name in measured]:
                key = keys(pd.DataFrame([forecast["identity"] for forecast in alike])[shared])
                results = board.answers[board.measured].groupby(keys(measured[shared])).mean()
                rows.append(pd.DataFrame(alike).assign(key=key, measured=key.map(results)))
        columns = ("round", "name", "predicted", "uncertainty", "measured")
        if not rows:
            return pd.DataFrame(columns=list(columns))
        table = pd.concat(rows).dropna(subset="measured").sort_values("round", kind="stable")
        return table.drop_duplicates("key", keep="last")[list(columns)].reset_index(drop=True)
