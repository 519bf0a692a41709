"""Count the measurements that each strategy needs: python -m benchmarks.strategies COUNTS.csv.

Each search is added to the file as it ends, and a search that is there is not run again.
"""

import argparse
import itertools
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.pools import COURSE, PUBLISHED, problem
from labrun.search.config import SearchConfig
from labrun.search.surrogates import Forest

BUDGET = 150
# With its many features, a search of ZT takes the others minutes.
SEARCHES = dict.fromkeys(COURSE, 200) | dict.fromkeys(PUBLISHED, 30) | {"ZT": 10}
RESAMPLES = 4_000
OVERALL = "geometric mean of the four"
CONTENDERS = ["auto", "mei", "mli", "mu", "baybe"]
COLUMNS = ["pool", "contender", "seed", "evaluations", "seconds"]


def own_picks(strategy, features, merit, start, seed):
    searcher = SearchConfig([strategy], "max", 10, 1).searcher(strategy, Forest())
    rng = np.random.default_rng(seed)
    known = np.isin(np.arange(len(merit)), start)
    while True:
        (pick,) = searcher.choose(features[known], merit[known], features[~known], rng)
        position = np.flatnonzero(~known)[pick.position]
        known[position] = True
        yield position


def count(pool, contender, seed):
    search = problem(pool, seed)
    if contender == "baybe":
        from benchmarks.peers.bayesian import picks

        chosen = picks(*search, seed)
    else:
        chosen = own_picks(contender, *search, seed)
    started = time.perf_counter()
    misses = itertools.takewhile(lambda row: search.merit[row] < search.merit.max(), chosen)
    evaluations = min(len(list(itertools.islice(misses, BUDGET))) + 1, BUDGET)
    return evaluations, time.perf_counter() - started


def table(counts):
    """Return each mean with its 95% interval, and auto's ratio to each rival with a bootstrap's."""
    searches = counts.pivot(index=["pool", "seed"], columns="contender", values="evaluations")
    rng, rows, resampled = np.random.default_rng(0), {}, {}
    for pool in (*COURSE, *PUBLISHED):
        paired = searches.loc[pool].dropna(axis="columns", how="all").dropna()
        draws = rng.integers(len(paired), size=(RESAMPLES, len(paired)))
        resampled[pool] = pd.DataFrame(
            paired.to_numpy()[draws].mean(axis=1), columns=paired.columns
        )
        rows[pool] = len(paired), paired.mean()
    resampled[OVERALL] = np.exp(sum(np.log(resampled[pool]) for pool in PUBLISHED) / len(PUBLISHED))
    rows[OVERALL] = "", np.exp(sum(np.log(rows[pool][1]) for pool in PUBLISHED) / len(PUBLISHED))

    def cell(value, draws, form):
        low, high = draws.quantile([0.025, 0.975])
        return f"{value:{form}} ({low:{form}} to {high:{form}})"

    headings = ["pool", "searches", *CONTENDERS, "auto against the best of three", "against BayBE"]
    lines = [f"| {' | '.join(headings)} |", "| --- " * len(headings) + "|"]
    for pool, (count, means) in rows.items():
        draws, rivals = resampled[pool], (means[["mei", "mli", "mu"]].idxmin(), "baybe")
        cells = [cell(means[c], draws[c], ".1f") if c in means else "" for c in CONTENDERS]
        cells += [
            cell(means.auto / means[c] - 1, draws.auto / draws[c] - 1, "+.0%") if c in means else ""
            for c in rivals
        ]
        lines.append(f"| {pool} | {count} | {' | '.join(cells)} |")
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=Path)
    parser.add_argument("--pools", nargs="+", default=list(SEARCHES))
    parser.add_argument("--contenders", nargs="+", default=CONTENDERS)
    options = parser.parse_args()
    if not options.counts.exists():
        pd.DataFrame(columns=COLUMNS).to_csv(options.counts, index=False)
    done = set(pd.read_csv(options.counts).set_index(COLUMNS[:3]).index)
    for pool in options.pools:
        for seed, contender in itertools.product(range(1, SEARCHES[pool] + 1), options.contenders):
            if (pool, contender, seed) not in done and (pool, contender) != (COURSE[1], "baybe"):
                row = [pool, contender, seed, *count(pool, contender, seed)]
                pd.DataFrame([row]).to_csv(options.counts, mode="a", header=False, index=False)
    counts = pd.read_csv(options.counts)
    if set(counts.contender) >= set(CONTENDERS) and set(counts.pool) >= set(SEARCHES):
        print(table(counts))


if __name__ == "__main__":
    main()
