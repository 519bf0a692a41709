"""A search by BayBE's default recommender."""

import warnings

import numpy as np
import pandas as pd
from baybe import Campaign, Settings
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
    campaign = Campaign(
        SearchSpace(SubspaceDiscrete.from_dataframe(table)),
        NumericalTarget("merit").to_objective(),
        allow_recommending_already_measured=False,
    )
    measured = list(start)
    while True:
        campaign.add_measurements(table.iloc[measured].assign(merit=merit[measured]))
        measured = list(campaign.recommend(1).index)
        yield measured[0]
