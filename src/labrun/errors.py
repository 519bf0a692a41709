"""The errors that reach a user as one message, without a traceback."""

import difflib
import re
from collections.abc import Iterable


class LabrunError(Exception):
    """Something that the user can put right."""


class ConfigError(LabrunError):
    """The configuration is wrong."""


class UnknownKey(ConfigError):
    """A key that its section does not have."""

    def __init__(self, key: str, siblings: list[str]) -> None:
        super().__init__(f"There is no setting {key}. {suggest(key, siblings)}")
        self.key = key
        self.siblings = siblings


class DataError(LabrunError, ValueError):
    """The data cannot be found, read or learned from. scikit-learn expects a ValueError."""


class SetupError(LabrunError):
    """The machine lacks something that this run needs."""


class TrackingError(LabrunError):
    """The MLflow store cannot be read or written."""


def suggest(typed: str, options: Iterable[str]) -> str:
    """Return a sentence that names the closest option, or else lists them all."""
    by_lower_case = {option.lower(): option for option in options}
    if close := difflib.get_close_matches(typed.lower(), by_lower_case, n=1, cutoff=0.7):
        return f"Did you mean {by_lower_case[close[0]]}?"
    return f"Choose from: {', '.join(by_lower_case.values())}." if by_lower_case else ""


def describe(error: BaseException) -> str:
    """Return an error as text that is safe to show and to store."""
    return redact(
        str(error) if isinstance(error, LabrunError) else f"{type(error).__name__}: {error}"
    )


def redact(text: str) -> str:
    """Hide the password of every address in the text."""
    return re.sub(r"(://[^\s:/@]*:)\S+@", r"\1***@", text)
