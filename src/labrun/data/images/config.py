"""The `prepare` settings."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta


@dataclass(frozen=True)
class Preparation:
    size: Annotated[int, Meta(ge=4, le=512, description="a whole number from 4 to 512")]
    equalize: bool
