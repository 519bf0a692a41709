"""Where the YAML files are, and which groups, options and recipes they offer."""

import functools
from pathlib import Path
from typing import Any

import yaml

from labrun.errors import ConfigError

RECIPES = "experiment"

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the YAML folders inside the package; a checkout has them at its root.
ROOT = _PACKAGE if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1]


def conf_folders() -> list[Path]:
    """Return labrun's own `conf`, then the user's, which may add options to it."""
    folders = dict.fromkeys([ROOT / "conf", Path("conf").resolve()])
    return [folder for folder in folders if folder.is_dir()]


def groups() -> dict[str, dict[str, Path]]:
    """Return each group's options with their files. A user's recipe hides one of ours."""
    return _groups(Path.cwd())


def refresh() -> None:
    """Notice the files that were added since the last look."""
    _groups.cache_clear()


@functools.cache
def _groups(user_folder: Path) -> dict[str, dict[str, Path]]:
    found: dict[str, dict[str, Path]] = {name: {} for name in ("task", RECIPES, "model", "dataset")}
    for folder in conf_folders():
        for file in sorted(folder.glob("*/*.yaml")):
            found.setdefault(file.parent.name, {}).setdefault(file.stem, file)
    found.pop("hydra", None)
    found[RECIPES] = {
        file.stem: file
        for folder in (ROOT, user_folder)
        for file in sorted((folder / "experiments").glob("*.y*ml"))
    }
    return found


def read(file: Path) -> dict[str, Any]:
    """Parse a YAML file as Hydra does."""
    from omegaconf import OmegaConf

    try:
        content = OmegaConf.to_container(OmegaConf.create(file.read_text(encoding="utf-8-sig")))
    except (yaml.YAMLError, UnicodeDecodeError) as error:
        raise ConfigError(f"{file} is not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise ConfigError(f"{file} must hold `key: value` lines, not a list.")
    return {str(key): value for key, value in content.items()}


def summary(file: Path) -> str:
    """Return a file's first comment, which says what it is for."""
    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    comments = (line[1:].strip() for line in lines if line.startswith("#"))
    return next((comment for comment in comments if not comment.startswith("@package")), "")
