"""What a run was made with: package versions, git commit and a digest of the code."""

import contextlib
import functools
import hashlib
import platform
import subprocess
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

VERSION_PREFIX = "version."
COMMIT = "mlflow.source.git.commit"
CODE = "labrun.code"

_PACKAGE = Path(__file__).resolve().parents[1]
_LIBRARIES = (
    "labrun", "hydra-core", "lolopy", "matminer", "mlflow", "numba", "numpy", "pandas",
    "pymatgen", "pymatgen-core", "scikit-learn", "scikit-image", "scipy", "shap", "torch",
    "torchvision",
)  # fmt: skip


def tags(user_code: Iterable[Path] = ()) -> dict[str, str]:
    """Describe this installation. `user_code` is the files of the user's own tasks and models."""
    code = hashlib.sha256(_own_code())
    for file in user_code:
        code.update(file.read_bytes())
    return {**_environment(Path.cwd()), CODE: code.hexdigest()}


@functools.cache
def _environment(user_folder: Path) -> dict[str, str]:
    found = {f"{VERSION_PREFIX}python": platform.python_version()}
    for name in _LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[VERSION_PREFIX + name] = metadata.version(name)
    if commit := _git_commit(user_folder) or _git_commit(_PACKAGE):
        found[COMMIT] = commit
    return found


@functools.cache
def _own_code() -> bytes:
    digest = hashlib.sha256()
    for file in sorted(_PACKAGE.rglob("*.py")):
        digest.update(file.read_bytes())
    return digest.digest()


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
