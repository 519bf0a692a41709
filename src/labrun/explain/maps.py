"""Which pixels made a network answer as it did."""

import warnings

import numpy as np
import shap
import torch

from labrun.explain.pipelines import seeded_for_shap

_GRADIENTS_PER_PICTURE = 50


def attribution_maps(
    network: torch.nn.Module, pictures: np.ndarray, background: np.ndarray, seed: int
) -> np.ndarray:
    """Return each pixel's SHAP value for the predicted class's logit, by expected gradients."""
    device = next(network.parameters()).device
    tested, reference = (
        torch.tensor(a).permute(0, 3, 1, 2).to(device) for a in (pictures, background)
    )
    with seeded_for_shap(seed), warnings.catch_warnings(action="ignore"):
        explainer = shap.GradientExplainer(network, reference)
        values, _ = explainer.shap_values(
            tested, _GRADIENTS_PER_PICTURE, ranked_outputs=1, rseed=seed
        )
    return values[..., 0].sum(axis=1)
