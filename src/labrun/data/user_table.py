"""From a user's table to samples."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import pandas as pd

from labrun.data import leaks, roles
from labrun.data.config import UserTableConfig
from labrun.data.layout import Layout
from labrun.data.samples import Samples
from labrun.data.source import Source, checksum
from labrun.data.tables.columns import listed, without_unit
from labrun.data.tables.reader import read_table
from labrun.errors import DataError


def read_user_file(
    dataset: UserTableConfig, may_be_empty: bool = False
) -> tuple[pd.DataFrame, Source]:
    file = Path(dataset.path).expanduser().resolve()
    named = [*dataset.targets, *filter(None, [dataset.formula])]
    table = read_table(file, dataset.sheet, named, dataset.encoding, may_be_empty=may_be_empty)
    return table, Source(file.name, str(file), checksum(file))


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
        twins=roles.sample_names(table.drop(columns=layout.target)),
        families=layout.groups(table),
        notes=(layout.note,),
        representations=layout.inputs.representations,
        encoding=dataset.encoding,
        layout=layout,
    ).reject(problems | layout.summaries)
    if dataset.inputs is None and values.shape[1] > 1:
        _refuse_giveaways(samples, layout.target)
    return samples


def _refuse_giveaways(samples: Samples, target: str) -> None:
    inputs = samples.inputs.drop(columns=samples.formula or [])
    found = leaks.giveaways(inputs, samples.target.rename(target), bool(samples.formula))
    if not found:
        return
    causes = "; ".join(
        f"{listed([name for name in found if found[name] == reason])} ({reason})"
        for reason in dict.fromkeys(found.values())
    )
    rest = [name for name in inputs if name not in found]
    if rest or samples.formula:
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
