"""A checksum of the code that a result depends on, so that no stale result is reused."""

import ast
import contextlib
import functools
import hashlib
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from importlib.machinery import PathFinder
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def code_checksum(modules: Iterable[str] = ()) -> str:
    """Cover labrun, the named modules, and every module of the user's that those import.

    Imports are read from the source, so those inside functions count before they have run. An
    installed library counts by its version.
    """
    contents: dict[str, bytes] = {}
    waiting = [name for module in modules for name in _with_parents(module)]
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if name in contents or top == "labrun" or top in sys.stdlib_module_names:
            continue
        file = _file_of(name)
        if file is None or _is_installed(file):
            contents[name] = _version(top).encode() if file else b""
        else:
            contents[name] = file.read_bytes()
            package = name if file.stem == "__init__" else name.rpartition(".")[0]
            for imported in _imports(contents[name], package):
                waiting += _with_parents(imported)
    checksum = hashlib.sha256(_own_code())
    for name, content in sorted(contents.items()):
        checksum.update(name.encode() + content)
    return checksum.hexdigest()


def _with_parents(module: str) -> list[str]:
    parts = module.split(".")
    return [".".join(parts[: end + 1]) for end in range(len(parts))]


def _file_of(name: str) -> Path | None:
    """Find a module's file without running it or its packages."""
    if file := getattr(sys.modules.get(name), "__file__", None):
        return Path(file) if Path(file).is_file() else None
    top, *below = name.split(".")
    spec = None if top == "__main__" else importlib.util.find_spec(top)
    for part in below:
        folders = spec and spec.submodule_search_locations
        spec = PathFinder.find_spec(part, list(folders)) if folders else None
    return Path(spec.origin) if spec and spec.origin and spec.has_location else None


def _is_installed(file: Path) -> bool:
    folders = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("purelib")]
    return any(file.is_relative_to(folder) for folder in folders)


@functools.cache
def _version(top_module: str) -> str:
    return " ".join(sorted(map(metadata.version, _distributions().get(top_module, []))))


@functools.cache
def _distributions() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


def _imports(source: bytes, package: str) -> Iterator[str]:
    with contextlib.suppress(SyntaxError, ValueError, ImportError):  # a compiled module, for one
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)


@functools.cache
def _own_code() -> bytes:
    checksum = hashlib.sha256()
    for file in sorted(_PACKAGE.rglob("*.py")):
        checksum.update(file.read_bytes())
    return checksum.digest()
