"""Searches by BayBE's default recommender. For several targets, that is BoTorch's qLogNEHVI."""

import warnings

import numpy as np
import pandas as pd
from baybe import Campaign, Settings
from baybe.objectives import ParetoObjective
from baybe.parameters import NumericalContinuousParameter
from baybe.searchspace import SearchSpace, SubspaceDiscrete
from baybe.targets import NumericalTarget


def picks(features, merit, start, seed):
    """Yield the position of each row that it asks to have measured."""
    warnings.simplefilter("ignore")
    Settings(random_seed=seed).activate()
    table = pd.DataFrame(features).add_prefix("x")
    table = table.loc[:, table.nunique() > 1]
    # BayBE takes rows with equal inputs for one candidate, so they are nudged apart.
    nudge = np.random.default_rng(seed).random(table.shape) * 1e-5 * table.std().to_numpy()
    table += nudge * table.duplicated().to_numpy()[:, None]
    results = pd.DataFrame(merit).add_prefix("merit")
    targets = [NumericalTarget(name) for name in results]
    campaign = Campaign(
        SearchSpace(SubspaceDiscrete.from_dataframe(table)),
        ParetoObjective(targets) if len(targets) > 1 else targets[0].to_objective(),
        allow_recommending_already_measured=False,
    )
    measured = list(start)
    while True:
        campaign.add_measurements(table.join(results).iloc[measured])
        measured = list(campaign.recommend(1).index)
        yield measured[0]


def continuous_batch(known, merit, size, seed):
    """Return a batch from the unit cube."""
    warnings.simplefilter("ignore")
    Settings(random_seed=seed).activate()
    table = pd.DataFrame(known).add_prefix("x")
    space = SearchSpace.from_product([NumericalContinuousParameter(name, (0, 1)) for name in table])
    campaign = Campaign(space, NumericalTarget("merit").to_objective())
    campaign.add_measurements(table.assign(merit=merit))
    return campaign.recommend(size)[list(table)].to_numpy()
