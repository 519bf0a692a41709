"""The `shap` settings."""

from dataclasses import dataclass

from labrun.schema import Count, Share


@dataclass(frozen=True)
class Sampling:
    """The bounds on the shap package's sampling explainers. Trees need none."""

    enabled: bool
    sample_rows: Count
    background_rows: Count


@dataclass(frozen=True)
class Shap(Sampling):
    threshold: Share
    tree_rows: Count | None
