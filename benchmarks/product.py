"""Every task and command, at its usual size and ten times that: python -m benchmarks.product."""

import argparse
import re
import socket
import sys
from urllib.request import ProxyHandler, build_opener

from benchmarks import inputs
from benchmarks.assignment import workbook
from benchmarks.measure import LABRUN, empty_folder, median_run, run_command, script

SEED = 2027
OWN_TABLE = ["dataset=table", "dataset.path=t.csv", "dataset.target=y"]
# A notebook has its libraries loaded, so a small run of the same task comes first, untimed.
FROM_PYTHON = """
import shutil, os, sys, time, labrun
labrun.run(*sys.argv[2:], *sys.argv[1].split(), "seed=1")
shutil.rmtree(os.environ["LABRUN_CACHE"], ignore_errors=True)
started = time.perf_counter()
labrun.run(*sys.argv[2:])
print("took", time.perf_counter() - started)
"""


def neuron(folder, scale):
    epochs = 100 * scale
    return (
        f"{epochs:,} epochs",
        ["task=neuron", f"train.epochs={epochs}"],
        "train.epochs=2",
        ["neuron", epochs],
    )


def mlp(folder, scale):
    inputs.classes(800 * scale, SEED).to_csv(folder / "t.csv", index=False)
    return f"{800 * scale:,} rows", ["task=mlp", *OWN_TABLE], "dataset.n_rows=40", ["mlp", "t.csv"]


def cnn(folder, scale):
    inputs.write_pictures(folder / "pictures", 40 * scale, SEED)
    words = ["task=cnn", "dataset=images", "dataset.path=pictures", "train.epochs=5"]
    return f"{40 * scale} pictures, 5 epochs", words, "dataset.n_rows=10", ["cnn", "pictures", 5]


def tc(folder, scale):
    rows = min(2000 * scale, 12_914)
    return (
        f"{rows:,} rows",
        ["task=tc", f"dataset.n_rows={rows}"],
        "dataset.n_rows=40",
        ["tc", workbook(), rows],
    )


def cross_validate(folder, scale):
    inputs.materials(300 * scale, 300 * scale, SEED).to_csv(folder / "t.csv", index=False)
    words = ["task=property", *OWN_TABLE, "features=magpie", "coverage=false"]
    return f"{300 * scale:,} formulas", words, "dataset.n_rows=40", ["cross_validate", "t.csv"]


def sl(folder, scale):
    inputs.recipes(200 * scale, SEED).to_csv(folder / "t.csv", index=False)
    search = ["sl.strategies=[mli]", "sl.n_fits=10", "sl.budget=30", "sl.repeats=10"]
    words = ["experiment=campaign", *OWN_TABLE, *search]
    return f"600 steps in a pool of {200 * scale:,}", words, "sl.repeats=1", ["sl", "t.csv", 600]


def suggest(folder, scale):
    inputs.materials(10_200 * scale, 200 * scale, SEED).to_csv(folder / "t.csv", index=False)
    size = f"{200 * scale:,} known, {10_000 * scale:,} candidates"
    return size, ["task=suggest", *OWN_TABLE], "features=fractions", ["suggest", "t.csv"]


TASKS = {
    "neuron": neuron,
    "mlp": mlp,
    "cnn": cnn,
    "tc": tc,
    "property": cross_validate,
    "sl": sl,
    "suggest": suggest,
}


def plain(folder, *arguments):
    done = run_command(script("plain.py", *arguments), folder)
    return done.seconds + sum(map(float, re.findall(r"unspent (\S+)", done.output)))


def show(what, size, ours, peer, python=""):
    cells = what, size, f"{ours.seconds:.3g} s", f"{ours.megabytes:.0f}", python, f"{peer:.3g} s"
    print(f"| {' | '.join(cells)} | {peer / ours.seconds:.3g}x |", flush=True)


def time_task(name, scale):
    with empty_folder() as folder:
        size, words, small, arguments = TASKS[name](folder, scale)
        ours, peer = run_command([*LABRUN, "train", *words], folder), plain(folder, *arguments)
        warm = run_command([sys.executable, "-c", FROM_PYTHON, small, *words], folder)
        seconds = float(re.search(r"took (\S+)", warm.output)[1])
        show(f"`task={name}`", size, ours, peer, f"{seconds:.3g} s")
        if name == "property":
            run_id = re.search(r"Run +(\w+)", ours.output)[1]
            show("`reproduce`", size, run_command([*LABRUN, "reproduce", run_id], folder), peer)
            inputs.materials(10_000 * scale, 9, SEED + 1).to_csv(folder / "new.csv", index=False)
            ours = run_command([*LABRUN, "predict", run_id, "new.csv"], folder)
            show(
                "`predict`",
                f"{10_000 * scale:,} formulas",
                ours,
                plain(folder, "predict", "new.csv"),
            )


def time_browsing(scale):
    with empty_folder() as folder:
        count = 20 * scale
        swept = run_command(
            [*LABRUN, "train", "-m", "task=neuron", f"seed=range(0,{count})"], folder
        )
        parent, size = re.search(r"Run +(\w+)", swept.output)[1], f"{count} runs"
        for words in (["runs", "--limit", "0"], ["report", parent, parent]):
            ours = run_command([*LABRUN, *words], folder)
            show(f"`{words[0]}`", size, ours, plain(folder, words[0], count + 1))
        store = ["--backend-store-uri", "sqlite:///mlruns/mlflow.db"]
        theirs = serving([sys.executable, "-m", "mlflow", "ui", *store], folder)
        show(
            "`ui`, until it answers",
            size,
            serving([*LABRUN, "ui", "--no-browser"], folder),
            theirs.seconds,
        )


def serving(command, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def answers():
        try:
            return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health").status
        except OSError:
            return False

    return run_command([*command, "--port", str(port)], folder, until=answers)


def time_answers():
    hydra = median_run([sys.executable, "-c", "import hydra"], 9).seconds
    show("`--help`", "", median_run([*LABRUN, "train", "--help"], 9), hydra)
    show("a config error", "", median_run([*LABRUN, "train", "sede=7"], 9, status=2), hydra)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    cases = [*TASKS, "browsing", "answers"]
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(cases))
    print(
        "| what | size | command | MB | `labrun.run` | plain libraries | ratio |\n"
        + "| --- " * 7
        + "|"
    )
    for name in parser.parse_args().names or cases:
        if name == "answers":
            time_answers()
            continue
        for scale in (1, 10):
            time_browsing(scale) if name == "browsing" else time_task(name, scale)


if __name__ == "__main__":
    main()
