"""One result from the results of several targets."""

import re
from dataclasses import replace

import pandas as pd

from labrun.data.samples import Samples
from labrun.data.source import digest
from labrun.result import Result
from labrun.tasks.sections.scores import FOLDS_TAG

_STACKED = ("predictions.csv", "rejected_rows.csv")


def target_names(targets: list[Samples]) -> list[str]:
    """Name each target without its unit, unless two would then have one name."""
    names = [str(samples.target.name) for samples in targets]
    return names if len(set(names)) == len(names) else [samples.heading for samples in targets]


def target_keys(names: list[str]) -> list[str]:
    """Spell the names so that they can be part of a metric's name and of a path."""
    keys = [re.sub(r"[^\w. -]+", "_", name)[:100].strip("_. ") for name in names]
    if all(keys) and len({key.casefold() for key in keys}) == len(keys):
        return keys
    return [f"{key}_{number}".lstrip("_") for number, key in enumerate(keys, start=1)]


def metric_of(key: str, metric: str) -> str:
    """Turn `cv/mae` into `cv/<key>/mae`. A lone target's key is empty."""
    return metric.replace("/", f"/{key}/", 1) if key else metric


def merged(results: dict[str, Result]) -> Result:
    """Each target keeps its sections, and its files go into a folder of its name."""
    first, *others = results.values()
    if not others:
        return first
    assert first.source
    whole = Result(
        f"{', '.join(results)} in {first.source.name}",
        tags={FOLDS_TAG: digest([result.tags[FOLDS_TAG] for result in results.values()])},
        unused_settings=first.unused_settings,
        source=first.source,
    )
    common = [note for note in first.notes if all(note in other.notes for other in others)]
    for key, (name, result) in zip(target_keys(list(results)), results.items(), strict=True):
        whole.metrics |= {metric_of(key, metric): x for metric, x in result.metrics.items()}
        whole.tables |= {f"{key}/{path}": table for path, table in result.tables.items()}
        whole.notes += [f"{name}: {note}" for note in result.notes if note not in common]
        whole.asides += [f"{name}: {line}" for line in result.asides]
        for section in result.sections:
            charts = {f"{key}/{path}": chart for path, chart in section.charts.items()}
            whole.sections.append(replace(section, title=f"{name}: {section.title}", charts=charts))
    whole.notes += common
    for path in _STACKED:
        tables = {name: result.tables[path].astype(object) for name, result in results.items()}
        stacked = pd.concat(tables, names=["target"]).reset_index("target")
        whole.tables[path] = stacked.reset_index(drop=True).infer_objects()
    return whole
