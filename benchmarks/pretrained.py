"""`experiment=micrographs`: python -m benchmarks.pretrained NEU_FOLDER [PART ...].

The parts are accuracy, speed, peer and memory.
The recipe was designed on NEU's odd-numbered pictures and on the made-up defects of seed 0. Times
are CPU-seconds of whole commands on one thread.
"""

import resource
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.made_up_pictures import grains, write_defects
from benchmarks.measure import TRAIN, empty_folder, run_command, script
from labrun.config.composing import compose
from labrun.data.folds import Fold
from labrun.progress import Progress
from labrun.tasks.cnn.experiment import Experiment
from labrun.tasks.cnn.training import predictions, train

ONE_THREAD = {"LOKY_MAX_CPU_COUNT": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
PEER_CPU_SECONDS = 420


def recipe(folder, *overrides):
    return ["experiment=micrographs", f"dataset.path={folder}", *overrides]


def five_folds(folder, *overrides):
    task = compose(recipe(folder, "split=kfold", "shap.enabled=false", *overrides)).task
    return task.run(Progress())


def few_shot(experiment, pool, count=5, draws=10):
    """Return the mean accuracy on the rest of the pool, from `count` training pictures a class."""
    classes, groups = experiment.images.rows.classes[pool], experiment.images.rows.groups
    scores = []
    for rng in map(np.random.default_rng, range(draws)):
        rows = np.concatenate([rng.permutation(pool[classes == c])[:count] for c in set(classes)])
        fold = Fold(rows, pool[~np.isin(groups[pool], groups[rows])])
        tested = predictions(experiment, train(experiment, rows), fold)
        scores.append(np.mean(tested.measured == tested.predicted))
    return np.mean(scores)


def is_even(name):
    return int(Path(name).stem.rpartition("_")[2]) % 2 == 0


def accuracy(neu):
    answers = five_folds(neu).tables["predictions.csv"]
    right = answers.actual == answers.predicted
    even_right = right[answers.image.map(is_even)]
    print(f"NEU, five folds: {right.mean():.2%}; its even pictures: {even_right.mean():.2%}")
    experiment = Experiment.load(compose(recipe(neu)).task, Progress())
    even = np.array([is_even(picture.name) for picture in experiment.images.pictures])
    print(f"NEU's even pictures, five a class: {few_shot(experiment, np.flatnonzero(even)):.1%}")
    with empty_folder() as folder:
        write_defects(folder, seed=1)
        scores = five_folds(folder).metrics
    right, balanced = scores["cv/accuracy"], scores["cv/balanced_accuracy"]
    print(f"Made-up defects: {right:.1%}, balanced {balanced:.1%}")
    with empty_folder() as folder:
        rng, rows = np.random.default_rng(1), ["file,diameter"]
        for number, diameter in enumerate(rng.uniform(8, 24, 300)):
            grains(rng, diameter).save(folder / f"{number}.png")
            rows.append(f"{number}.png,{diameter}")
        (folder / "sizes.csv").write_text("\n".join(rows))
        scores = five_folds(folder, f"dataset.labels={folder}/sizes.csv").metrics
    print(f"Made-up grains: R² {scores['cv/r2']:.3f}, coverage {scores['cv/coverage_90']:.1%}")


def cpu_seconds(command, folder):
    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    done = run_command(command, folder, LABRUN_CACHE=str(folder / "cache"), **ONE_THREAD)
    return spent() - before, done.output


def speed(neu):
    with empty_folder() as folder:
        for words in ([], ["seed=1"], ["seed=1", "split=kfold"]):
            seconds, output = cpu_seconds([*TRAIN, *recipe(neu, *words)], folder)
            print(f"labrun {words}: {seconds:.1f} CPU-seconds\n{output}")


def peer(neu):
    with empty_folder() as folder:
        seconds, output = cpu_seconds(script("finetuning.py", neu, PEER_CPU_SECONDS), folder)
    print(f"Lightning: {seconds:.0f} CPU-seconds\n{output}")


def memory(_, size=64):
    """The network has its usual features, but sees small pictures, which saves time."""
    for count in (1_800, 18_000):
        with empty_folder() as folder:
            rng = np.random.default_rng(0)
            for number in range(count):
                grey = rng.integers(60 + 30 * (number % 6), size=(size, size), dtype=np.uint8)
                Image.fromarray(grey).save(folder / f"{'abcdef'[number % 6]}_{number}.png")
            done = run_command([*TRAIN, *recipe(folder, f"prepare.size={size}")], **ONE_THREAD)
        print(f"{count:,} pictures: {done.megabytes:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, speed, peer, memory)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]).resolve())
