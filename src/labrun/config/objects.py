"""Overrides for a notebook's own objects, so that their runs can be swept and reproduced."""

import inspect
import json
import tempfile
from pathlib import Path
from shutil import copyfile
from typing import Any

import numpy as np
import pandas as pd

from labrun.config.overrides import written
from labrun.data.cache import replacing
from labrun.data.source import checksum
from labrun.errors import ConfigError, DataError
from labrun.reports.tables import write_table
from labrun.targets import TARGET, locate
from labrun.tracking.store import FRAMES


def frame_overrides(frame: pd.DataFrame) -> list[str]:
    """Save the table beside the store, in a folder named after its content."""
    if not isinstance(frame, pd.DataFrame):
        raise ConfigError("data= takes a pandas DataFrame. For a file, use dataset.path=FILE.")
    table = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    table.columns = [" ".join(map(str, np.atleast_1d(name))).strip() for name in table.columns]
    if not table.columns.is_unique:
        raise DataError(f"Two columns are called {table.columns[table.columns.duplicated()][0]!r}.")
    table = table.apply(lambda cells: cells.map(_as_cell) if cells.dtype == object else cells)
    with tempfile.TemporaryDirectory() as folder:
        write_table(table, saved := Path(folder, "data.parquet"))
        file = Path(FRAMES, checksum(saved)[:16], saved.name)
        with replacing(file) as draft:
            copyfile(saved, draft)
    return ["dataset=table", written("dataset.path", file.as_posix())]


def _as_cell(cell: Any) -> Any:
    if cell is None or pd.api.types.is_scalar(cell):
        return cell
    from pymatgen.core import Composition, IStructure

    if isinstance(cell, Composition):
        return " ".join(f"{symbol}{amount!r}" for symbol, amount in cell.get_el_amt_dict().items())
    return json.dumps(cell.as_dict()) if isinstance(cell, IStructure) else str(cell)


def estimator_overrides(estimator: Any) -> list[str]:
    if isinstance(estimator, str):
        return [written("model", estimator)]
    settings = _as_setting(estimator)
    if not isinstance(settings, dict) or isinstance(estimator, type):
        raise ConfigError("model= takes a scikit-learn estimator, such as SVR().")
    name = settings.pop(TARGET)
    return [
        "model=custom",
        written("model.estimator", name),
        *(written(f"model.params.{key}", value) for key, value in settings.items()),
    ]


def _as_setting(value: Any) -> Any:
    """Describe a value as Hydra builds it. An estimator keeps the parameters that were changed."""
    if isinstance(value, np.ndarray):
        return {TARGET: "numpy.array", "_args_": [value.tolist()]}
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [_as_setting(item) for item in value]
    if isinstance(value, tuple):
        return {TARGET: "builtins.tuple", "_args_": [_as_setting(list(value))]}
    if isinstance(value, dict):
        return {TARGET: "builtins.dict", "_args_": [_as_setting(list(map(list, value.items())))]}
    if isinstance(value, type | np.ufunc) or inspect.isroutine(value):
        return {TARGET: "hydra.utils.get_object", "path": _public_name(value)}
    try:
        parameters, declared = (
            value.get_params(deep=False),
            inspect.signature(type(value)).parameters,
        )
    except AttributeError:
        raise ConfigError(f"{value!r} cannot be written as a setting.") from None
    changed = {
        name: _as_setting(given)
        for name, given in parameters.items()
        if name not in declared or repr(given) != repr(declared[name].default)
    }
    return {TARGET: _public_name(type(value)), **changed}


def _public_name(value: Any) -> str:
    """Return `sklearn.svm.SVR`, where its module says `sklearn.svm._classes`."""
    module, name = getattr(value, "__module__", "numpy"), value.__name__
    for candidate in (f"{module.partition('._')[0]}.{name}", f"{module}.{name}"):
        try:
            if locate(candidate) is value:
                return candidate
        except ConfigError:
            pass
    raise ConfigError(f"{value!r} cannot be imported. Define it at the top level of a module.")
