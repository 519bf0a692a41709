"""The library calls that the materials notebook makes, for one group.

Usage: notebook.py WORKBOOK SEED STEPS, where STEPS lists the lengths of the six searches. They are
given, so that the notebook takes just as many steps as the labrun run that it is compared with.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from matminer.featurizers import composition
from matminer.featurizers.base import MultipleFeaturizer
from pymatgen.core import Composition

SCORES = [lambda m, s, best: m, lambda m, s, best: (m - best) / s, lambda m, s, best: s]


def featurize(formulas, n_jobs=None):
    warnings.simplefilter("ignore")
    featurizer = MultipleFeaturizer(
        [
            composition.Stoichiometry(),
            composition.ElementProperty.from_preset("magpie", impute_nan=False),
            composition.ValenceOrbital(props=["avg"], impute_nan=False),
            composition.IonProperty(fast=True, impute_nan=False),
        ]
    )
    if n_jobs:
        featurizer.set_n_jobs(n_jobs)
    rows = featurizer.featurize_many([parse(f) for f in formulas], ignore_errors=True, pbar=False)
    return pd.DataFrame(rows, columns=featurizer.feature_labels(), dtype=float)


def parse(formula):
    try:
        return Composition(formula)
    except ValueError:
        return None


def search_step(known, values, candidates, score):
    from lolopy.learners import RandomForestRegressor

    forest, votes = RandomForestRegressor(), []
    for _ in range(10):
        forest.fit(known, values)
        votes.append(score(*forest.predict(candidates, return_std=True), values.max()).argmax())
    return np.bincount(votes).argmax()


def main(workbook, seed, steps):
    import matplotlib.pyplot as plt
    import shap
    from sklearn import metrics
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.model_selection import train_test_split

    table = pd.read_excel(workbook)
    rows = featurize(table.Components).assign(Tc=table.Tc).dropna().sample(2000, random_state=seed)
    train, test = train_test_split(rows, test_size=0.2, random_state=seed)
    forest = RandomForestRegressor(100, random_state=seed).fit(train.iloc[:, :-1], train.Tc)
    predicted = forest.predict(test.iloc[:, :-1])
    print(metrics.r2_score(test.Tc, predicted), metrics.mean_absolute_error(test.Tc, predicted))
    plt.figure().gca().scatter(test.Tc, predicted).figure.savefig("parity.png")

    values = shap.TreeExplainer(forest).shap_values(test.iloc[:, :-1])
    ranking = pd.Series(np.abs(values).mean(0), rows.columns[:-1], name="mean")
    ranking = (ranking / ranking.sum()).sort_values(ascending=False)
    ranking.to_excel("Output_mean_shap.xlsx")
    plt.figure().gca().plot(ranking.cumsum().to_numpy())[0].figure.savefig("cumulative.png")
    n_relevant = np.abs(ranking.cumsum().to_numpy() - 0.75).argmin() + 1

    pool = rows.sample(100, random_state=seed).sort_values("Tc")
    relevant = list(ranking.index[:n_relevant])
    lengths = iter(steps)
    for names in (relevant, relevant + list(ranking.index[::-1][: 30 - n_relevant])):
        features, tc = pool[names].to_numpy(), pool.Tc.to_numpy()
        for score in SCORES:
            known = np.arange(100) < 50
            for _ in range(next(lengths)):
                pick = search_step(features[known], tc[known], features[~known], score)
                known[np.flatnonzero(~known)[pick]] = True
    plt.figure().gca().bar(range(6), steps)[0].figure.savefig("comparison.png")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), [int(count) for count in sys.argv[3].split(",")])
