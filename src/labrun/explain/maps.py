"""Which pixels made a network answer as it did."""

import warnings

import numpy as np
import torch
from scipy.ndimage import gaussian_filter

from labrun.models.networks.transfer import TransferNetwork, pooled

_GRADIENTS_PER_PICTURE = 50
_BLUR_AS_SHARE_OF_SIDE = 0.015


def attribution_maps(
    network: torch.nn.Module, pictures: np.ndarray, background: np.ndarray, seed: int
) -> np.ndarray:
    """Return each pixel's SHAP value for the largest output, by expected gradients."""
    import shap

    from labrun.explain.sampling import seeded_for_shap

    with seeded_for_shap(seed), warnings.catch_warnings(action="ignore"):
        explainer = shap.GradientExplainer(network, _as_input(background, network))
        values, _ = explainer.shap_values(
            _as_input(pictures, network), _GRADIENTS_PER_PICTURE, ranked_outputs=1, rseed=seed
        )
    return values[..., 0].sum(axis=1)


@torch.no_grad()
def head_maps(
    network: TransferNetwork, pictures: np.ndarray, background: np.ndarray | None
) -> np.ndarray:
    """Return a linear head's exact SHAP values, each put where its feature was pooled from.

    A map adds up to the largest output, less that output's mean over the background pictures, or
    without them over the head's training pictures.
    """
    backbone, head, side = network.backbone, network.head, pictures.shape[1]
    usual = head.centre
    if background is not None:
        usual = torch.cat([*map(backbone, _as_input(background, network).split(1))]).mean(dim=0)
    maps = torch.zeros(len(pictures), side, side)
    for total, picture in zip(maps, _as_input(pictures, network).split(1), strict=True):
        stages = backbone.stages(picture)
        weights = head.linear.weight[head(pooled(stages)).argmax()] * head.scale
        blocks = zip(weights.split(backbone.widths), usual.split(backbone.widths), strict=True)
        for stage in stages:
            (of_mean, usual_mean), (of_max, usual_max) = next(blocks), next(blocks)
            cells = stage[0].flatten(1)
            values = of_mean @ (cells - usual_mean[:, None]) / cells.shape[1]
            peaks, places = cells.max(dim=1)
            values = values.cpu().index_add(0, places.cpu(), (of_max * (peaks - usual_max)).cpu())
            down, across = (_spread(side, count) for count in stage.shape[2:])
            total += down @ values.view(stage.shape[2:]) @ across.T
    return gaussian_filter(maps.numpy(), _BLUR_AS_SHARE_OF_SIDE * side, axes=(1, 2))


def _spread(pixels: int, cells: int) -> torch.Tensor:
    """Return the matrix that shares each cell's value among the pixels around it."""
    shares = torch.nn.functional.interpolate(torch.eye(cells)[None], pixels, mode="linear")[0].T
    return shares / shares.sum(dim=0)


def _as_input(pictures: np.ndarray, network: torch.nn.Module) -> torch.Tensor:
    return torch.tensor(pictures).permute(0, 3, 1, 2).to(next(network.parameters()).device)
