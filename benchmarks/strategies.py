"""Compare strategies on the scoring pools: python -m benchmarks.strategies SEARCHES.jsonl.

Each search is added to the file as it ends, and a search that is there is not run again.
"""

import argparse
import itertools
import json
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.pools import SCORING, problem
from labrun.search.config import SearchConfig
from labrun.search.loop import Searcher
from labrun.search.objective import Objective, Outcome
from labrun.search.statistics import hypervolume_shares
from labrun.search.surrogates import ByStrategy

MOST_PICKS, PICKS_FOR_A_FRONT = 75, 30
RESAMPLES = 4_000
CONTENDERS = ["auto", "mei", "mli", "ei", "baybe"]
CONTENDERS_FOR_A_FRONT = ["auto", "random", "baybe"]
COLUMNS = ["pool", "contender", "seed", "picks", "seconds"]


def objective_of(merits):
    return Objective(tuple(Outcome(str(number), "max") for number in range(merits.shape[1])))


def own_picks(strategy, features, merits, start, seed):
    """Search as `experiment=campaign` does."""
    config = SearchConfig([strategy], "max", {}, n_fits=3, batch_size=1)
    searcher = Searcher.of(config, strategy, ByStrategy(), objective_of(merits), "linear")
    rng, known = np.random.default_rng(seed), np.isin(np.arange(len(merits)), start)
    while True:
        (pick,) = searcher.choose(features[known], merits[known], features[~known], rng)
        position = np.flatnonzero(~known)[pick.position]
        known[position] = True
        yield position


def search(pool, contender, seed):
    """Return the picks, and the CPU time that they took."""
    posed, picks = problem(pool, seed), []
    if contender == "baybe":
        from benchmarks.peers import bayesian

        chosen = bayesian.picks(*posed, seed)
    else:
        chosen = own_picks(contender, *posed, seed)
    started, is_single = time.process_time(), posed.merits.shape[1] == 1
    for row in itertools.islice(chosen, MOST_PICKS if is_single else PICKS_FOR_A_FRONT):
        picks.append(int(row))
        if is_single and posed.merits[row, 0] == posed.merits.max():
            break
    return picks, time.process_time() - started


def cost(pool, seed, picks):
    """Return the picks to the best row or, for several targets, the % of hypervolume missing."""
    _, merits, start = problem(pool, seed)
    if merits.shape[1] == 1:
        return len(picks)
    return 100 * (1 - hypervolume_shares(objective_of(merits), merits, start, picks)[-1])


def comparison(costs, rival):
    """Return auto's mean cost, the rival's, and their ratio, on the starts that both searched."""
    rng, rows, ratios = np.random.default_rng(0), {}, {}
    for pool, both in costs[["auto", rival]].dropna().groupby("pool", sort=False):
        means = both.to_numpy()[rng.integers(len(both), size=(RESAMPLES, len(both)))].mean(axis=1)
        rows[pool], ratios[pool] = [len(both), *both.mean()], means[:, 0] / means[:, 1]
    table, ratios = pd.DataFrame(rows, ["starts", "auto", rival]).T, pd.DataFrame(ratios)
    table.loc["geometric mean"] = np.exp(np.log(table).mean())
    ratios["geometric mean"] = np.exp(np.log(ratios).mean(axis="columns"))
    table["ratio"] = table.auto / table[rival]
    return table.assign(low=ratios.quantile(0.025), high=ratios.quantile(0.975)).round(2)


def summary(searches):
    searches["cost"] = list(map(cost, searches.pool, searches.seed, searches.picks))
    for _, kind in searches.groupby(searches.pool.str.endswith("targets")):
        costs = kind.pivot(index=["pool", "seed"], columns="contender", values="cost")
        for rival in costs.columns.drop("auto"):
            yield comparison(costs, rival).to_string()
    totals = searches.assign(steps=searches.picks.map(len)).groupby(["pool", "contender"])
    step = totals.seconds.sum() / totals.steps.sum()
    yield f"CPU milliseconds a step\n{(1000 * step).unstack().round(1).to_string()}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("searches", type=Path)
    parser.add_argument("--pools", nargs="+", default=list(SCORING))
    parser.add_argument("--contenders", nargs="+")
    parser.add_argument("--starts", type=int, default=30)
    options = parser.parse_args()
    options.searches.touch()
    rows = [json.loads(line) for line in options.searches.read_text().splitlines()]
    for seed, pool in itertools.product(range(1, options.starts + 1), options.pools):
        usual = CONTENDERS_FOR_A_FRONT if pool.endswith("targets") else CONTENDERS
        for contender in usual:
            is_done = any(row[:3] == [pool, contender, seed] for row in rows)
            if contender in (options.contenders or usual) and not is_done:
                rows.append([pool, contender, seed, *search(pool, contender, seed)])
                with options.searches.open("a") as file:
                    print(json.dumps(rows[-1]), file=file)
    print(*summary(pd.DataFrame(rows, columns=COLUMNS)), sep="\n\n")


if __name__ == "__main__":
    main()
