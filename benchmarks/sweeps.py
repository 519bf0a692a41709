"""A whole class, and the cost of a job in a long sweep."""

import pandas as pd

from benchmarks.assignment import workbook
from benchmarks.measure import TRAIN, Comparison, empty_folder, run_command, script

GROUPS, GROUPS_TIMED = 30, 2
JOBS, JOBS_TIMED = 500, 50


def whole_class(seed):
    """The notebook runs for the groups whose searches are nearest the class's mean length."""
    with empty_folder() as folder:
        groups = f"seed=range({seed},{seed + GROUPS})"
        ours = run_command([*TRAIN, "-m", "experiment=assignment", groups], folder)
        table = pd.read_csv(next(folder.rglob("results.csv")), index_col="seed")
    counts = table.filter(regex="/evaluations$").astype(int)
    totals = counts.sum(axis="columns")
    peer = sum(
        run_command(
            script("notebook.py", workbook(), group, ",".join(map(str, counts.loc[group])))
        ).seconds
        for group in (totals - totals.mean()).abs().nsmallest(GROUPS_TIMED).index
    )
    remark = f"the notebook's time is scaled up from {GROUPS_TIMED} groups"
    yield Comparison(
        f"a class of {GROUPS} groups",
        "notebook",
        peer * GROUPS / GROUPS_TIMED,
        ours.seconds,
        remark,
    )


def overhead(seed):
    def sweep(command, jobs):
        return run_command([*command, "-m", f"seed=range({seed},{seed + jobs})"])

    # The difference of two sweeps leaves the peer's start-up out; ours stays in.
    short, long = (sweep(script("hydra_multirun.py"), jobs) for jobs in (2, 2 + JOBS_TIMED))
    few, many = (sweep([*TRAIN, "task=neuron"], jobs) for jobs in (JOBS_TIMED, JOBS))
    memory = f"{few.megabytes:.0f} MB at {JOBS_TIMED} jobs, {many.megabytes:.0f} MB at {JOBS}"
    peer = (long.seconds - short.seconds) / JOBS_TIMED
    yield Comparison(
        f"a job in a sweep of {JOBS} neurons", "Hydra and MLflow", peer, many.seconds / JOBS, memory
    )
