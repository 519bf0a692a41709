"""From a user's table to samples."""

import re
import shlex
from dataclasses import replace

import pandas as pd

from labrun.data import leaks, roles
from labrun.data.config import UserTableConfig
from labrun.data.layout import Layout
from labrun.data.material import Material
from labrun.data.samples import Samples
from labrun.data.source import Source, checksum, digest
from labrun.data.structure import Structure
from labrun.data.tables.cells import signature
from labrun.data.tables.columns import listed, without_unit
from labrun.data.tables.reader import read_table
from labrun.data.tables.structure_files import named_files
from labrun.errors import DataError
from labrun.paths import absolute


def read_user_file(
    dataset: UserTableConfig, may_be_empty: bool = False
) -> tuple[pd.DataFrame, Source]:
    """The source's checksum covers the structure files that the table names."""
    file = absolute(dataset.path).resolve()
    signature(file)  # a folder is no table to learn from
    named = [*dataset.targets, *filter(None, [dataset.formula, dataset.structure])]
    table = read_table(file, dataset.sheet, named, dataset.encoding, may_be_empty=may_be_empty)
    sha256 = checksum(file)
    if folder := roles.structure_folder(dataset):
        table.attrs["structures"] = folder
    if (dataset.structure or folder) and (structure := roles.structure_column(table, dataset)):
        files = named_files(table, structure, folder).values()
        sha256 = digest([sha256, [checksum(each) for row in files for each in row]])
    return table, Source(file.name, str(file), sha256)


def load_user_table(dataset: UserTableConfig) -> Samples:
    """Return the samples of the first target. The other targets are no inputs."""
    dataset = replace(dataset, ignore=[*dataset.ignore, *dataset.targets[1:]])
    table, source = read_user_file(dataset)
    layout = Layout.of(table, dataset)
    values, answers, problems = layout.read(table, dataset.target_above)
    quantity, unit = without_unit(layout.target)
    samples = Samples(
        source,
        f"{quantity} in {source.name}",
        values,
        answers.rename(quantity),
        layout.names(table),
        layout.inputs.formula,
        (layout.target_format and layout.target_format.unit) or unit,
        layout.is_classification,
        twins=roles.sample_names(
            table.drop(columns=[layout.target, *layout.inputs.named(Structure)])
        ),
        families=layout.groups(table),
        notes=(layout.note(len(dataset.targets)),),
        representations=layout.inputs.representations,
        encoding=dataset.encoding,
        layout=layout,
    ).reject(problems | layout.summaries)
    if dataset.inputs is None and values.shape[1] > 1:
        _refuse_giveaways(samples, layout.target, layout.inputs.named(Material))
    return samples


def _refuse_giveaways(samples: Samples, target: str, materials: list[str]) -> None:
    inputs = samples.inputs.drop(columns=materials)
    found = leaks.giveaways(inputs, samples.target.rename(target), bool(materials))
    if not found:
        return
    causes = "; ".join(
        f"{listed([name for name in found if found[name] == reason])} ({reason})"
        for reason in dict.fromkeys(found.values())
    )
    rest = [name for name in inputs if name not in found]
    if rest or materials:
        advice = f"To leave that out, add {_setting(rest)} to the command."
    else:
        advice = f"Name the inputs yourself, taking from {_setting(list(inputs))}."
    raise DataError(
        f"{target!r} may be given away by {causes}. A model would score well and predict nothing "
        f"new. {advice} Columns named there are always used."
    )


def _setting(names: list[str]) -> str:
    """Write `dataset.inputs=[...]` so that both the shell and Hydra take it as it stands."""
    plain = re.compile(r"(?!(?i:null|true|false|inf|nan)$)[A-Za-z_]\w*", re.ASCII)
    items = (n if plain.fullmatch(n) else '"' + n.replace('"', '\\"') + '"' for n in names)
    return shlex.quote(f"dataset.inputs=[{','.join(items)}]")
