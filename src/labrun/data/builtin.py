"""Loading the built-in tables."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from labrun.data.config import PublishedTableConfig
from labrun.data.download import fetch
from labrun.data.representations import spelling
from labrun.data.samples import Samples
from labrun.data.source import Source, checksum
from labrun.data.structure import Structure
from labrun.data.tables.numbers import read_numbers
from labrun.data.tables.reader import read_table


def load_published(dataset: PublishedTableConfig) -> Samples:
    table = read_table(fetch(dataset.file, dataset.url, dataset.sha256))
    for name in [*dataset.inputs, dataset.target]:
        if (numbers := read_numbers(table, name)).notna().all():
            table[name] = numbers
    formulas = [dataset.formula] if dataset.formula else []
    samples = Samples(
        Source(dataset.file, dataset.url, dataset.sha256, dataset.credit),
        dataset.title,
        inputs=table[formulas + dataset.inputs],
        target=table[dataset.target],
        names=table[dataset.names or dataset.formula or dataset.structure].rename(
            dataset.names or "formula"
        ),
        formula=dataset.formula,
        unit=dataset.unit,
        is_classification=table[dataset.target].dtype == object,
    )
    if not dataset.structure:
        return samples
    structure = Structure(dataset.structure)
    values = structure.read(table, structure.name)[0].to_frame(structure.name)
    names = samples.names.map(structure.label)
    return replace(samples, inputs=values, names=names, representations=[structure])


def load_exercise(title: str, rows: list[list[Any]], classes: list[int | str]) -> Samples:
    cells = pd.DataFrame(rows).rename(columns=lambda column: f"x{column + 1}")
    return Samples(
        Source.of_values("exercise", [rows, classes]),
        title,
        inputs=cells.apply(lambda c: c.map(spelling) if c.dtype == object else c.astype(float)),
        target=pd.Series(classes, name="class"),
        names=cells.astype(str).agg(" ".join, axis="columns").rename("input"),
        is_classification=True,
    )


def load_from_sklearn(name: str, title: str) -> Samples:
    from sklearn import datasets

    bundle = getattr(datasets, f"load_{name}")(as_frame=True)
    credit = "UCI Machine Learning Repository, through scikit-learn"
    return Samples(
        Source.of_values(
            name, bundle.frame.to_numpy().tolist(), f"sklearn.datasets.load_{name}", credit
        ),
        title,
        inputs=bundle.data,
        target=pd.Series(bundle.target_names[bundle.target], name="class"),
        names=bundle.data.index.to_series(name="sample"),
        is_classification=True,
    )


def load_enthalpies() -> Samples:
    """Read the measured formation enthalpies that pymatgen ships, and make them per atom."""
    import pymatgen

    from labrun.materials.formulas import Compositions, Reading

    name = "analysis/compatibility/exp_compounds.json.gz"
    file = next(path for folder in pymatgen.__path__ if (path := Path(folder, name)).exists())
    table = pd.read_json(file, precise_float=True)
    table.index += 1
    # A formula that cannot be read gets no atoms here, and is set aside with its reason later.
    atoms = [
        sum(amounts.values()) or None
        for amounts in Compositions.read(table.formula, Reading()).amounts
    ]
    return Samples(
        Source(file.name, f"pymatgen/{name}", checksum(file), "Collected by the Materials Project"),
        "Formation enthalpy from the formula",
        inputs=table[["formula"]],
        target=(table["exp energy"] / pd.Series(atoms, table.index, float)).rename("enthalpy"),
        names=table.formula,
        formula="formula",
        unit="eV/atom",
    )
