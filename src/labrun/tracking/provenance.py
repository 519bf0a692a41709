"""What a run was made with: package versions and git commit."""

import contextlib
import functools
import platform
import subprocess
from importlib import metadata
from pathlib import Path

from labrun.tracking.tags import COMMIT, VERSION_PREFIX

_PACKAGE = Path(__file__).resolve().parents[1]
_LIBRARIES = (
    "labrun", "hydra-core", "lolopy", "matminer", "mlflow", "numba", "numpy", "pandas",
    "pymatgen", "pymatgen-core", "scikit-learn", "scikit-image", "scipy", "shap", "torch",
    "torchvision",
)  # fmt: skip


@functools.cache
def versions() -> dict[str, str]:
    found = {f"{VERSION_PREFIX}python": platform.python_version()}
    for name in _LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[VERSION_PREFIX + name] = metadata.version(name)
    return found


@functools.cache
def commit(user_folder: Path) -> dict[str, str]:
    found = _git_commit(user_folder) or _git_commit(_PACKAGE)
    return {COMMIT: found} if found else {}


def _git_commit(folder: Path) -> str:
    try:
        answer = subprocess.run(
            ["git", "rev-parse", "--verify", "--quiet", "HEAD"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    except OSError:
        return ""
    return answer.stdout.strip()
