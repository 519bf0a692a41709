"""`labrun.run` and `labrun.sweep`: what `hydra.main` does, through Hydra's compose API."""

from collections.abc import Sequence
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.core.utils import run_job as run_hydra_job
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

from labrun.config.composing import leniently, own_hydra
from labrun.config.job import overrides_in
from labrun.config.overrides import key_of, merged, quoted
from labrun.errors import ConfigError
from labrun.runner.entry import failure_of, run_config, train
from labrun.runner.job import Run


def with_objects(overrides: Sequence[str], data: Any, model: Any) -> list[str]:
    """Add the overrides that stand for a DataFrame and an estimator."""
    if data is None and model is None:
        return list(overrides)
    from labrun.config.objects import estimator_overrides, frame_overrides

    typed = set(map(key_of, overrides))
    own = [] if data is None or typed & {"task", "experiment"} else ["task=property"]
    if data is not None:
        own += frame_overrides(data)
    if model is not None:
        own += estimator_overrides(model)
    for key in typed & set(map(key_of, own)) & {"model", "dataset.path"}:
        raise ConfigError(f"{key} is given twice: as an override, and as an object.")
    return merged(own, overrides)


def run_overrides(overrides: Sequence[str]) -> Run:
    with own_hydra():
        config, context = _compose(overrides, RunMode.RUN)
        if config.hydra.mode == RunMode.MULTIRUN:
            raise ConfigError("These overrides describe several runs: pass them to labrun.sweep.")
        config.hydra.mode = RunMode.RUN
        context.callbacks.on_run_start(config, config_name="config")
        outcome = run_hydra_job(run_config, config, "hydra.run.dir", None, context)
        context.callbacks.on_run_end(config, config_name="config", job_return=outcome)
    if error := failure_of(outcome):
        raise error
    return outcome.return_value


def sweep_overrides(overrides: Sequence[str]) -> Run:
    """With another sweeper plugin there is no parent run, and its own answer is returned."""
    with own_hydra():
        from hydra_plugins.labrun_plugins import LabrunSweeper

        config, context = _compose([*overrides, "hydra.mode=MULTIRUN"], RunMode.MULTIRUN)
        context.callbacks.on_multirun_start(config, config_name="config")
        sweeper = Plugins.instance().instantiate_sweeper(
            hydra_context=context, task_function=train, config=config
        )
        sweep = sweeper.run if isinstance(sweeper, LabrunSweeper) else sweeper.sweep
        parent = sweep(overrides_in(config.hydra))
        context.callbacks.on_multirun_end(config, config_name="config")
        return parent


def _compose(overrides: Sequence[str], mode: RunMode) -> tuple[DictConfig, HydraContext]:
    loader = GlobalHydra.instance().config_loader()
    config = leniently(
        lambda words: loader.load_configuration("config", words, mode, from_shell=False),
        [quoted(word) for word in overrides],
    )
    # labrun's own callback ends the program, which a function must not do.
    settings = (value for name, value in config.hydra.callbacks.items() if name != "labrun")
    callbacks: Any = _Callbacks([hydra.utils.instantiate(value) for value in settings])
    return config, HydraContext(loader, callbacks)


class _Callbacks(list[Any]):
    """Passes each event to every callback, and the end events in reverse, as Hydra does."""

    def __getattr__(self, event: str) -> Any:
        if not event.startswith("on_"):
            raise AttributeError(event)

        def notify(config: DictConfig, **details: Any) -> None:
            for callback in self[::-1] if event.endswith("_end") else self:
                if handler := getattr(callback, event, None):
                    handler(config=config, **details)

        return notify
