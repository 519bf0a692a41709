"""Fitted objects as JSON records and plain arrays, and back.

Objects describe themselves through `__reduce_ex__`, as they do for `copy.deepcopy`. Unlike a
pickle, the records are not a program: every class and function that they name can be listed, and
checked, before anything is built. skops works the same way, but importing it imports all of
scikit-learn and PyTorch, which takes longer than most fits.
"""

import copyreg
import pkgutil
import sys
from collections.abc import Mapping
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np

Record = list[Any]
"""A kind, then its parts. A part is a JSON scalar, or `[n]` for what the nth record built."""

_SCALARS = (type(None), bool, int, float, str)
_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}


def encode(root: dict[str, Any]) -> tuple[list[Record], dict[str, np.ndarray]]:
    """Return records, each after those that it refers to, and the arrays that they name."""
    records: list[Record] = []
    arrays: dict[str, np.ndarray] = {}
    seen: dict[int, tuple[int, Any]] = {}  # holds each object, so that its id is not reused

    def part(value: Any) -> Any:
        if type(value) in _SCALARS:
            return value
        if id(value) not in seen:
            kind, *parts = describe(value)
            records.append([kind, *map(part, parts)])
            seen[id(value)] = len(records) - 1, value
        return [seen[id(value)][0]]

    def describe(value: Any) -> Record:
        if type(value) in _COLLECTIONS.values():
            return [type(value).__name__, *value]
        if type(value) is dict:
            return ["dict", *value, *value.values()]
        if type(value) is bytes:
            return ["bytes", np.frombuffer(value, np.uint8)]
        if isinstance(value, np.generic):
            return ["scalar", np.asarray(value)]
        if type(value) is np.ndarray and value.dtype == object:
            return ["objects", value.shape, *value.flat]
        if type(value) is np.ndarray:
            arrays[name := f"{len(arrays)}.npy"] = value
            return ["array", name]
        if isinstance(value, type | FunctionType | BuiltinFunctionType | np.ufunc):
            return ["name", _importable_name(value)]
        reducer = copyreg.dispatch_table.get(type(value))
        reduced = reducer(value) if reducer else value.__reduce_ex__(2)
        if isinstance(reduced, str):
            return ["name", _importable_name(value, reduced)]
        build, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
        return ["object", build, arguments, state, items and list(items), pairs and dict(pairs)]

    part(root)
    return records, arrays


def names_in(records: list[Record]) -> set[str]:
    return {parts[0] for kind, *parts in records if kind == "name"}


def decode(
    records: list[Record], arrays: Mapping[str, np.ndarray], named: Mapping[str, Any]
) -> dict[str, Any]:
    """Rebuild the root. It can call nothing but what the caller has put in `named`."""
    built: list[Any] = []
    for kind, *written in records:
        parts = [built[part[0]] if isinstance(part, list) else part for part in written]
        match kind:
            case "dict":
                half = len(parts) // 2
                value: Any = dict(zip(parts[:half], parts[half:], strict=True))
            case "bytes":
                value = parts[0].tobytes()
            case "scalar":
                value = parts[0][()]
            case "objects":
                value = np.fromiter(parts[1:], object).reshape(parts[0])
            case "array":
                value = arrays[parts[0]]
            case "name":
                value = named[written[0]]
            case "object":
                value = _rebuild(*parts)
            case _:
                value = _COLLECTIONS[kind](parts)
        built.append(value)
    return built[-1]


def _rebuild(build: Any, arguments: tuple[Any, ...], state: Any, items: Any, pairs: Any) -> Any:
    """Follow the protocol that `object.__reduce__` documents."""
    value = build(*arguments)
    if state is not None and hasattr(value, "__setstate__"):
        value.__setstate__(state)
    elif state is not None:
        attributes, slots = state if isinstance(state, tuple) else (state, {})
        for name, attribute in {**(attributes or {}), **slots}.items():
            object.__setattr__(value, name, attribute)
    for item in items or ():
        value.append(item)
    for key, item in (pairs or {}).items():
        value[key] = item
    return value


def module_of(value: Any) -> str:
    """Return the name by which a class's or function's module is imported, if it has one."""
    # SciPy's ufuncs do not know their module, and scikit-learn's losses know only its last part.
    name = getattr(value, "__module__", "scipy.special")
    spec = getattr(sys.modules.get(name), "__spec__", None)
    return spec.name if spec and name != "__main__" else ""


def _importable_name(value: Any, name: str = "") -> str:
    module, name = module_of(value), name or getattr(value, "__qualname__", value.__name__)
    if not module or "<" in name or pkgutil.resolve_name(f"{module}.{name}") is not value:
        raise TypeError(
            f"no other program can import {value.__module__}.{name}. Define it at the top level "
            "of a module, and import it from there"
        )
    return f"{module}.{name}"
