"""Where the YAML files are, and which groups, options and recipes they offer."""

from pathlib import Path
from typing import Any

import yaml
from omegaconf import OmegaConf

from labrun import paths
from labrun.errors import ConfigError

RECIPES = "experiment"

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the YAML folders inside the package; a checkout has them at its root.
ROOT = _PACKAGE if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1]
CONF = ROOT / "conf"


def groups() -> dict[str, dict[str, Path]]:
    """Return each group's options with their files. A user's file hides one of ours."""
    found: dict[str, dict[str, Path]] = {name: {} for name in ("task", RECIPES, "model", "dataset")}
    for folder in (ROOT, paths.launch_folder()):
        for file in sorted(folder.glob("conf/*/*.yaml")):
            found.setdefault(file.parent.name, {})[file.stem] = file
        found[RECIPES] |= {file.stem: file for file in sorted(folder.glob("experiments/*.y*ml"))}
    found.pop("hydra", None)
    return found


def read(file: Path) -> dict[str, Any]:
    """Parse a YAML file as Hydra does."""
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


def options_text() -> str:
    """List every group's options, each with what it is for."""
    return "\n\n".join(
        "\n".join([f"{group}=", *(f"  {name:<20} {summary(file)}" for name, file in files.items())])
        for group, files in groups().items()
    )
