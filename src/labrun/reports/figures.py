"""Storing the data behind a run's figures, and drawing them again for a paper."""

import io
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd

from labrun.errors import SetupError
from labrun.figures.chart import Chart
from labrun.reports.tables import write_table
from labrun.targets import locate

FILE = "figures.zip"
_CHARTS = "charts.json"


def store(charts: Mapping[str, Chart], file: Path) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        described = {}
        for path, chart in charts.items():
            with suppress(TypeError, ValueError):  # data that has no stored form costs no run
                if chart.maker:
                    described[path] = [chart.maker, _encoded(chart.data, archive)]
        archive.writestr(_CHARTS, json.dumps(described))


def load(content: bytes) -> dict[str, Chart]:
    with ZipFile(io.BytesIO(content)) as archive:
        charts = {}
        for path, (maker, data) in json.loads(archive.read(_CHARTS)).items():
            if maker.rpartition(".")[0].rpartition(".")[0] == "labrun.figures":
                try:
                    charts[path] = locate(maker)(**_decoded(data, archive))
                except TypeError as error:
                    raise SetupError(f"This labrun cannot draw {path} again: {error}.") from error
        return charts


def write(charts: Mapping[str, Chart], folder: Path, ending: str) -> None:
    for path, chart in charts.items():
        names = [part for part in path.removesuffix(".png").split("/") if part.strip(".")]
        file = folder.joinpath(*names)
        file.parent.mkdir(parents=True, exist_ok=True)
        chart.save(Path(f"{file}.{ending}"))
        if tables := [t for name, value in chart.data.items() for t in _tables(name, value)]:
            write_table(pd.concat(tables, axis="columns"), Path(f"{file}.csv"))


def _encoded(value: Any, archive: ZipFile) -> Any:
    if isinstance(value, Mapping):
        return {"dict": [_encoded(pair, archive) for pair in value.items()]}
    if isinstance(value, list | tuple):
        kind = "list" if isinstance(value, list) else "tuple"
        return {kind: [_encoded(item, archive) for item in value]}
    if not isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
        return json.loads(json.dumps(value.item() if isinstance(value, np.generic) else value))
    name, content = str(len(archive.namelist())), io.BytesIO()
    if isinstance(value, np.ndarray):
        np.save(content, value.astype(str) if value.dtype == object else value, allow_pickle=False)
    else:
        (value.to_frame("value") if isinstance(value, pd.Series) else value).to_parquet(content)
    archive.writestr(name, content.getvalue())
    return {type(value).__name__: name}


def _decoded(value: Any, archive: ZipFile) -> Any:
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind in ("dict", "list", "tuple"):
        items = [_decoded(item, archive) for item in content]
        return {"dict": dict, "list": list, "tuple": tuple}[kind](items)
    stream = io.BytesIO(archive.read(content))
    if kind == "ndarray":
        return np.load(stream, allow_pickle=False)
    table = pd.read_parquet(stream)
    return table["value"] if kind == "Series" else table


def _tables(name: str, value: Any) -> list[pd.DataFrame]:
    """Return an argument's rows under headings that start with its name. Pictures have none."""
    if isinstance(value, Mapping):
        if all(np.isscalar(item) for item in value.values()):
            return _tables(name, pd.Series(value))
        labels = (" ".join(map(str, np.atleast_1d(key))) for key in value)
        return [
            t
            for k, v in zip(labels, value.values(), strict=True)
            for t in _tables(k, np.transpose(v))
        ]
    if isinstance(value, pd.Series | pd.DataFrame):
        table = (
            value.to_frame(name) if isinstance(value, pd.Series) else value.add_prefix(f"{name}: ")
        )
        is_labelled = table.index.dtype == object or any(table.index.names)
        return [table.reset_index(drop=not is_labelled, allow_duplicates=True)]
    if not isinstance(value, list | np.ndarray) or np.ndim(value) > 2:
        return []
    table = pd.DataFrame(value)
    return [table.set_axis([name], axis=1) if np.ndim(value) == 1 else table.add_prefix(f"{name} ")]
