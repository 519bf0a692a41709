"""Tuning with Optuna, a batch of trials at a time.

A batch is proposed from the batches before it and the seed alone. So the trials do not depend on
how many workers there are or which is first, and an interrupted batch is proposed again unchanged.
"""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd
from optuna.distributions import BaseDistribution
from optuna.trial import FrozenTrial, TrialState

from labrun.config.settings import Tune
from labrun.config.stored import recipe_for
from labrun.errors import DataError
from labrun.figures import sweeps as charts
from labrun.result import Result, Section
from labrun.runner.job import Run, finished_run
from labrun.sweeps.launching import Launching
from labrun.sweeps.parent import Fingerprints, ParentRun, open_parent
from labrun.sweeps.plan import Plan
from labrun.sweeps.space import search_space, with_params
from labrun.tracking import database, reading, tags
from labrun.tracking.reading import StoredRun
from labrun.tracking.writing import valid_key

optuna.logging.set_verbosity(optuna.logging.ERROR)

_TRIALS_BEFORE_PRUNING = 4

Space = dict[str, BaseDistribution]


def tune(plan: Plan, launching: Launching) -> Run:
    base, settings = plan.entries[0].job, plan.parent.tune
    assert settings
    space, size, budget = search_space(base, plan.composer), settings.batch_size, settings.n_trials
    identity = [Fingerprints().of(base), space, replace(settings, n_trials=1)]
    with open_parent(plan.parent, identity, launching) as parent:
        study = _stored_study(parent)
        while len(trials := study.trials) < budget:
            start = len(trials) - len(trials) % size
            proposals = _propose(space, trials[:start], min(size, budget - start), base.task.seed)
            due = proposals[len(trials) - start :]
            study.add_trials(_run_batch(parent, plan, settings, due, trials[:start]))
        result = _conclude(parent, plan, settings, study)
    return finished_run(parent.log, result)


def _stored_study(parent: ParentRun) -> optuna.Study:
    """It minimises, so it holds a metric of which more is better with the opposite sign."""
    folder = parent.log.store.folder / "studies"
    folder.mkdir(parents=True, exist_ok=True)
    storage = database.uri(folder / f"{parent.log.run_id}.db")
    return optuna.create_study(storage=storage, study_name="labrun", load_if_exists=True)


def _propose(space: Space, earlier: list[FrozenTrial], count: int, seed: int) -> list[optuna.Trial]:
    seed = int(np.random.SeedSequence([seed, len(earlier)]).generate_state(1)[0])
    draft = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=8))
    draft.add_trials(earlier)
    return [draft.ask(space) for _ in range(count)]


def _run_batch(
    parent: ParentRun,
    plan: Plan,
    settings: Tune,
    proposals: list[optuna.Trial],
    earlier: list[FrozenTrial],
) -> list[FrozenTrial]:
    jobs = []
    for proposal in proposals:
        job = with_params(plan.entries[0].job, plan.composer, proposal.params)
        values = " ".join(
            f"{key.rpartition('.')[2]}={_short(value)}" for key, value in proposal.params.items()
        )
        numbered = replace(job, values={**job.values, "trial": proposal.number})
        jobs.append(numbered.named(f"trial {proposal.number}: {values}"))
    complete = [trial for trial in earlier if trial.state == TrialState.COMPLETE]
    prunes = settings.prune and len(complete) >= _TRIALS_BEFORE_PRUNING
    medians = pd.DataFrame([trial.intermediate_values for trial in complete * prunes]).median()
    metric = complete[0].user_attrs["metric"] if complete else settings.metric
    children = parent.run(
        jobs,
        n_folds=settings.n_folds,
        metric=metric,
        sign=settings.sign(metric or ""),
        medians=[pair for pair in medians.items() if pair[0] >= settings.warmup_steps],
    )
    return [_finished(parent, settings, *pair) for pair in zip(proposals, children, strict=True)]


def _finished(
    parent: ParentRun, settings: Tune, proposal: optuna.Trial, child: StoredRun | None
) -> FrozenTrial:
    shared: dict[str, Any] = {"params": proposal.params, "distributions": proposal.distributions}
    if not child or child.status != "FINISHED":
        cause = child.tags.get(tags.CAUSE, "") if child else "It did not reach the store."
        return optuna.trial.create_trial(
            state=TrialState.FAIL, user_attrs={"error": cause}, **shared
        )
    metric = child.tags[tags.OBJECTIVE]
    sign, key = settings.sign(metric), valid_key(metric)
    by_step = reading.history(parent.log.store, child.run_id, key)
    return optuna.trial.create_trial(
        state=TrialState[child.tags[tags.TRIAL].upper()],
        value=sign * child.metrics[key],
        intermediate_values={step: sign * value for step, value in by_step.items()},
        user_attrs={"metric": metric, "run_id": child.run_id},
        **shared,
    )


def _conclude(parent: ParentRun, plan: Plan, settings: Tune, study: optuna.Study) -> Result:
    """Show the test rows to the winner alone, and save its recipe."""
    if not study.get_trials(states=[TrialState.COMPLETE]):
        raise DataError(f"Every trial failed. The first: {study.trials[0].user_attrs['error']}")
    base, best = plan.entries[0].job, study.best_trial
    metric, winner = best.user_attrs["metric"], with_params(base, plan.composer, best.params)
    (tested,) = parent.run([winner.named(f"winner: trial {best.number}")])

    name = f"tuned_{base.choices['task'].replace('/', '_')}_{parent.log.run_id[:6]}_{best.number}"
    recipe = recipe_for(winner.to_yaml(), f"The best of {len(study.trials)} trials, by {metric}")
    parent.log.attach("best.yaml", recipe)
    file = Path("experiments", f"{name}.yaml")
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        file.write_text(recipe, encoding="utf-8")

    result = _summary(study, metric, settings.sign(metric))
    result.notes.append(f"The winner is saved in {file}. Run it with experiment={name}.")
    if tested and tested.status == "FINISHED":
        scores = {key: value for key, value in tested.results.items() if key.startswith("test/")}
        result.metrics |= scores
        result.sections[0].numbers |= {
            f"Winner's {key}": f"{value:.4g}" for key, value in sorted(scores.items())
        }
    else:
        result.tags[tags.CAUSE] = "The winner failed on the test rows."
        result.notes.append(result.tags[tags.CAUSE])
    parent.conclude(result)
    return result


def _summary(study: optuna.Study, metric: str, sign: int) -> Result:
    table = pd.DataFrame(
        {
            "trial": t.number,
            "state": t.state.name.lower(),
            metric: t.value and sign * t.value,
            **t.params,
            **t.user_attrs,
        }
        for t in study.trials
    ).drop(columns="metric")
    states = table.state.value_counts()
    counts = {
        label: int(states.get(state, 0))
        for state, label in (("complete", "complete"), ("pruned", "pruned"), ("fail", "failed"))
    }
    result = Result(
        "Tuning", {f"best/{metric}": sign * study.best_value, "tune/trials": len(table)}
    )
    result.metrics |= {f"tune/{label}": count for label, count in counts.items()}
    result.tables = {"results.csv": table, "results.xlsx": table}
    figures = {"tuning/history.png": charts.tuning_history(table, metric, sign)}
    complete = table[table.state == "complete"].sort_values(
        metric, ascending=sign > 0, kind="stable"
    )
    if complete[metric].nunique() > 1:
        with warnings.catch_warnings(action="ignore"):
            evaluator = optuna.importance.PedAnovaImportanceEvaluator(target_quantile=0.25)
            shares = optuna.importance.get_param_importances(study, evaluator=evaluator)
        figures["tuning/importance.png"] = charts.setting_importance(shares)
    best_rows = complete.head(10).drop(columns=["state", "run_id", "error"], errors="ignore")
    numbers = {label.capitalize(): str(count) for label, count in counts.items()}
    text = "Trials are scored on validation rows. Only the winner is run on the test rows."
    result.sections.append(
        Section("Trials", text, numbers, figures, {"The best trials": best_rows})
    )
    return result


def _short(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)
