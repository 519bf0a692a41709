"""Where a run's data came from."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class Source:
    name: str
    location: str
    sha256: str
    credit: str = ""

    @classmethod
    def of_values(
        cls, name: str, values: object, location: str = "config", credit: str = ""
    ) -> Self:
        """Describe data that is no file, by the checksum of its plain Python values."""
        return cls(name, location, digest(values), credit)


def digest(values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()


def checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
