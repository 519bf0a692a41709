"""Loading the built-in tables."""

from pathlib import Path

import pandas as pd

from labrun.data.datasets import PublishedTable
from labrun.data.download import fetch
from labrun.data.samples import Samples
from labrun.data.source import Source, checksum


def load_published(dataset: PublishedTable) -> Samples:
    table = pd.read_excel(fetch(dataset.file, dataset.url, dataset.sha256), engine="calamine")
    table.index += 2
    return Samples(
        Source(dataset.file, dataset.url, dataset.sha256, dataset.credit),
        dataset.title,
        inputs=table[[dataset.formula]],
        target=table[dataset.target],
        names=table[dataset.formula].rename("formula"),
        formula=dataset.formula,
        unit=dataset.unit,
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
