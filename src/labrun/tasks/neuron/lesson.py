"""Train the neuron, and show its work."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
import pandas as pd

from labrun.data.source import Source
from labrun.figures.training import boundary, curves
from labrun.models import neuron
from labrun.progress import Progress
from labrun.result import Result, Section
from labrun.tasks.neuron.config import NeuronConfig

_UPDATES_TRACED = 12

Example = tuple[neuron.Vector, float]


def teach(config: NeuronConfig, progress: Progress) -> Result:
    data, constant = config.dataset, config.model.constant
    train, test = ([((a, b, constant), t) for a, b, t in rows] for rows in (data.train, data.test))
    path: list[neuron.Vector] = [config.model.weights]
    losses: list[float] = []
    trace: list[dict[str, float]] = []
    with progress.stage("fit"):
        descent = neuron.descend(path[0], train, config.train.lr, config.train.epochs)
        for epoch, updates in enumerate(descent, start=1):
            path.append(weights := updates[-1].after)
            metrics = _scores("train", weights, train)
            losses.append(metrics["train/loss"])
            progress.step(epoch, metrics | _named("weights/{}", weights))
            trace += [_traced(epoch, update) for update in updates[: _UPDATES_TRACED - len(trace)]]

    result = Result("One neuron: is a > b?", _scores("test", weights, test))
    result.source = Source.of_values("comparisons", [data.train, data.test])
    answers = pd.DataFrame(data.test, columns=["a", "b", "t"])
    answers.insert(0, "sample", [f"a={a:g} b={b:g}" for a, b, _ in data.test])
    answers["f"] = [neuron.output(weights, inputs) for inputs, _ in test]
    answers["predicted"] = (answers.f > 0.5).astype(int)
    answers["trained_on"] = [row in data.train for row in data.test]
    result.tables = {"predictions.csv": answers, "trace.csv": pd.DataFrame(trace)}
    right = answers.predicted == answers.t
    unseen = right[~answers.trained_on]
    result.sections = [
        Section(
            "Training",
            f"f = 1 / (1 + exp(−(w_a·a + w_b·b + w_c·c))), with c = {constant:g}. After every "
            f"example, each weight moves by {config.train.lr:g}·(t − f)·f·(1 − f) times its input, "
            "which is downhill on the loss ½(t − f)².",
            {name: f"{weight:.6f}" for name, weight in _named("Final w_{}", weights).items()},
            {
                "boundary.png": boundary(np.array(path), constant, np.array(data.train)),
                "loss.png": curves({"training": losses}, "Mean loss"),
            },
            {"The first updates": _to_six_decimals(result.tables["trace.csv"])},
        ),
        Section(
            "Test",
            "f > 0.5 means that a > b.",
            {
                "Right": f"{right.sum()} of {len(right)}",
                "Right among the unseen": f"{unseen.sum()} of {len(unseen)}",
            },
            tables={"The answers": _to_six_decimals(answers.drop(columns="sample"))},
        ),
    ]
    return result


def _scores(part: str, weights: neuron.Vector, examples: Sequence[Example]) -> dict[str, float]:
    return {
        f"{part}/loss": fmean(neuron.loss(weights, x, t) for x, t in examples),
        f"{part}/accuracy": fmean((neuron.output(weights, x) > 0.5) == t for x, t in examples),
    }


def _named(template: str, values: neuron.Vector) -> dict[str, float]:
    return {template.format(name): value for name, value in zip("abc", values, strict=True)}


def _traced(epoch: int, update: neuron.Update) -> dict[str, float]:
    return {
        "epoch": epoch,
        "a": update.inputs[0],
        "b": update.inputs[1],
        "t": update.target,
        "f": neuron.output(update.before, update.inputs),
        **_named("gradient_{}", update.gradient),
        **_named("w_{}", update.after),
        "f_after": neuron.output(update.after, update.inputs),
    }


def _to_six_decimals(table: pd.DataFrame) -> pd.DataFrame:
    computed = table.select_dtypes(float).drop(columns=["a", "b"])
    return table.assign(**{name: cells.map("{:.6f}".format) for name, cells in computed.items()})
