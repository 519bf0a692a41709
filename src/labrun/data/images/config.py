"""The `prepare` settings, and those of a user's folder of pictures."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta


@dataclass(frozen=True)
class Preparation:
    size: Annotated[int, Meta(ge=4, le=1024, description="a whole number from 4 to 1024")] | None
    """None stands for a pretrained network's own size, until that network is loaded."""
    equalize: bool
    crop: bool = True

    @property
    def side(self) -> int:
        assert self.size
        return self.size


@dataclass(frozen=True, kw_only=True)
class FolderConfig:
    path: str
    group: str | None = None
    labels: str | None = None
    image: str | None = None
    target: str | None = None
    kind: Literal["auto", "regression", "classification"] = "auto"
    sheet: str | None = None
    encoding: str | None = None
