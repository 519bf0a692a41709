"""The `shap` settings."""

from dataclasses import dataclass

from labrun.schema import Share


@dataclass(frozen=True)
class Shap:
    enabled: bool
    threshold: Share
