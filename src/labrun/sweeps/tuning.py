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

from labrun.config.job import Job
from labrun.config.stored import recipe_for
from labrun.errors import DataError
from labrun.figures import sweeps as charts
from labrun.progress import Progress
from labrun.result import Result, Section
from labrun.runner.job import Run
from labrun.runner.terminal import ProgressBar
from labrun.sweeps.family import Family, Fingerprints, open_family
from labrun.sweeps.plan import Plan
from labrun.sweeps.trials import OBJECTIVE, Trial, search_space, with_params
from labrun.tracking import reading, tags
from labrun.tracking.reading import StoredRun

Space = dict[str, BaseDistribution]


def tune(plan: Plan) -> Run:
    base = plan.entries[0].job
    assert base.tune
    space, size, budget = search_space(base), base.tune.batch_size, base.tune.n_trials
    progress = ProgressBar()
    with open_family(
        plan, [Fingerprints().of(base), space, replace(base.tune, n_trials=1)]
    ) as family:
        study = _stored_study(family)
        with progress.stage("trials", budget - len(study.trials)):
            while len(trials := study.trials) < budget:
                start = len(trials) - len(trials) % size
                count = min(size, budget - start)
                batch = _run_batch(
                    family, base, space, trials[:start], count, len(trials) - start, progress
                )
                study.add_trials(batch)
        result = _conclude(family, base, study, progress)
    return family.as_run(result)


def _stored_study(family: Family) -> optuna.Study:
    folder = family.log.store.folder / "studies"
    folder.mkdir(parents=True, exist_ok=True)
    storage = f"sqlite:///{(folder / family.log.run_id).as_posix()}.db"
    return optuna.create_study(storage=storage, study_name="labrun", load_if_exists=True)


def _run_batch(
    family: Family,
    base: Job,
    space: Space,
    earlier: list[FrozenTrial],
    count: int,
    stored: int,
    progress: Progress,
) -> list[FrozenTrial]:
    """Propose `count` trials, and run all but the first `stored` of them."""
    assert base.tune
    seed = int(np.random.SeedSequence([base.task.seed, len(earlier)]).generate_state(1)[0])
    draft = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=8))
    draft.add_trials(earlier)
    proposals = [draft.ask(space) for _ in range(count)][stored:]
    jobs = []
    for proposal in proposals:
        job = with_params(base, proposal.params)
        task = Trial(job.task.seed, job.task, base.tune, earlier)
        values = " ".join(
            f"{key.rpartition('.')[2]}={_short(value)}" for key, value in proposal.params.items()
        )
        numbered = replace(job, task=task, values={**job.values, "trial": proposal.number})
        jobs.append(numbered.named(f"trial {proposal.number}: {values}"))
    children = family.run(jobs, progress)
    return [
        _finished(family, proposal, child)
        for proposal, child in zip(proposals, children, strict=True)
    ]


def _finished(family: Family, proposal: optuna.Trial, child: StoredRun | None) -> FrozenTrial:
    shared: dict[str, Any] = {"params": proposal.params, "distributions": proposal.distributions}
    if not child or child.status != "FINISHED":
        cause = child.tags.get(tags.CAUSE, "") if child else "It did not reach the store."
        return optuna.trial.create_trial(
            state=TrialState.FAIL, user_attrs={"error": cause}, **shared
        )
    metric = child.tags[OBJECTIVE]
    return optuna.trial.create_trial(
        state=TrialState[child.tags[tags.TRIAL].upper()],
        value=child.metrics[metric],
        intermediate_values=family.log.recorder.ask(
            reading.history, family.log.store, child.run_id, metric
        ),
        user_attrs={"metric": metric, "run_id": child.run_id},
        **shared,
    )


def _conclude(family: Family, base: Job, study: optuna.Study, progress: Progress) -> Result:
    """Show the test rows to the winner alone, and save its recipe."""
    if not study.get_trials(states=[TrialState.COMPLETE]):
        raise DataError(f"Every trial failed. The first: {study.trials[0].user_attrs['error']}")
    best = study.best_trial
    metric, winner = best.user_attrs["metric"], with_params(base, best.params)
    with progress.stage("winner", 1):
        (tested,) = family.run([winner.named(f"winner: trial {best.number}")], progress)

    name = f"tuned_{base.choices['task']}_{family.log.run_id[:6]}_{best.number}"
    recipe = recipe_for(winner.to_yaml(), f"The best of {len(study.trials)} trials, by {metric}")
    family.log.attach("best.yaml", recipe)
    file = Path("experiments", f"{name}.yaml")
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        file.write_text(recipe, encoding="utf-8")

    result = _summary(study, metric)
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
    family.conclude(result)
    return result


def _summary(study: optuna.Study, metric: str) -> Result:
    table = pd.DataFrame(
        {
            "trial": t.number,
            "state": t.state.name.lower(),
            metric: t.value,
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
    result = Result("Tuning", {f"best/{metric}": study.best_value, "tune/trials": len(table)})
    result.metrics |= {f"tune/{label}": count for label, count in counts.items()}
    result.tables = {"results.csv": table, "results.xlsx": table}
    figures = {"tuning/history.png": charts.tuning_history(table, metric)}
    complete = table[table.state == "complete"].sort_values(metric, kind="stable")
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
