"""From a command to the jobs of its sweep, all checked before any of them runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from hydra.core.config_loader import ConfigLoader
from omegaconf import DictConfig, OmegaConf

from labrun.config import catalog
from labrun.config.composing import Composer
from labrun.config.job import Job, flatten
from labrun.config.overrides import grid, key_of, merged, parse, quoted, words_of, written
from labrun.errors import ConfigError

_HOW_IT_IS_RUN = ("sweep.", "hydra")
_ONE_JOB: dict[str, Any] = {"jobs": [], "table": None}


@dataclass(frozen=True)
class Entry:
    """A job, with what its row of a sheet says beside the settings."""

    job: Job
    cells: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    """`parent` has the command's own overrides, and the settings that all jobs share."""

    parent: Job
    entries: list[Entry]
    composer: Composer


def make_plan(words: Sequence[str], config: DictConfig, loader: ConfigLoader) -> Plan:
    """`words` are the command's overrides, and `config` what Hydra composed from them."""
    params: Any = OmegaConf.to_container(config.hydra.sweeper, resolve=True)
    swept = [f"{key}={values}" for key, values in flatten(params["params"] or {})]
    everything = merged(_overridable(swept, words), words)
    if not (points := grid(everything, loader)):
        raise ConfigError("The sweep has no jobs: one of its ranges is empty.")
    composer = Composer.for_sweep(loader, config)
    first = composer.job(points[0])
    if lines := [_overridable(words_of(line), words) for line in first.sweep.jobs]:
        points = [point for line in lines for point in grid(merged(everything, line), loader)]
    if first.sweep.table:
        from labrun.sweeps.sheet import read_jobs

        entries = [
            Entry(_job(merged(point, row.overrides), composer, row.place), row.cells)
            for row in read_jobs(first, words)
            for point in points
        ]
    else:
        entries = [Entry(_job(point, composer)) for point in points]
    if first.tune and len(entries) > 1:
        raise ConfigError("Tuning takes one value for each setting. Put ranges in tune.space.")
    return Plan(_parent(first, words, entries), _named(entries), composer)


def _overridable(line: list[str], command: Sequence[str]) -> list[str]:
    """The command line beats a recipe's line, which may still name a recipe of its own."""
    typed = set(map(key_of, command)) - {catalog.RECIPES}
    return [quoted(word) for word in line if key_of(word) not in typed]


def _job(words: list[str], composer: Composer, place: str = "") -> Job:
    """Compose a job whose own command would run it alone."""
    own = [word for word in words if not key_of(word).startswith(_HOW_IT_IS_RUN)]
    own = [word for word in own if not _only_lists_jobs(word)]
    try:
        recipe: Any = OmegaConf.to_container(composer.files(own).sweep)
        undo = [written(f"sweep.{key}", off) for key, off in _ONE_JOB.items() if recipe[key]]
        return composer.job([*own, *undo])
    except ConfigError as error:
        raise ConfigError(f"{place}{error}") from None


def _only_lists_jobs(word: str) -> bool:
    key, _, name = word.partition("=")
    file = catalog.groups()[key].get(name) if key == catalog.RECIPES else None
    return bool(file and set(catalog.read(file)) == {"sweep"})


def _named(entries: list[Entry]) -> list[Entry]:
    common = set.intersection(*(set(entry.job.overrides) for entry in entries))

    def name(job: Job) -> str:
        differing = [
            w.lstrip("+") for w in job.overrides if w not in common and not w.startswith("sweep.")
        ]
        # MLflow's table shows some twenty characters, so `model.max_depth` is just `max_depth`.
        leaves = [word.removeprefix(key_of(word).rpartition(".")[0] + ".") for word in differing]
        distinct = len(set(map(key_of, leaves))) == len(leaves)
        return " ".join(leaves if distinct else differing) or job.name

    return [replace(entry, job=entry.job.named(name(entry.job))) for entry in entries]


def _parent(first: Job, words: Sequence[str], entries: list[Entry]) -> Job:
    jobs = [entry.job for entry in entries]
    choices = {k: v for k, v in first.choices.items() if all(j.choices.get(k) == v for j in jobs)}
    values = dict(flatten(jobs[0].values))
    for job in jobs:
        own = dict(flatten(job.values))
        values = {key: value for key, value in values.items() if own.get(key, ...) == value}
    values |= {
        key_of(word): word.partition("=")[2] for word in words if parse(word).is_sweep_override()
    }
    shown = (
        word.removeprefix("experiment=").lstrip("+")
        for word in words
        if not word.startswith(("tracking.", "hydra"))
    )
    name = first.tracking.run_name or " ".join(["tune" if first.tune else "sweep", *shown])
    parent = replace(first, overrides=tuple(words), choices=choices, values=values)
    return replace(parent, flags=("-m", *first.flags)).named(name)
