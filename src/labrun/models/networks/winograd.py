"""A convolution that trains faster on a CPU, by Winograd's minimal filtering along the height.

Six output rows of a five-row kernel take 30 products of rows. Seen as polynomials, evaluated at
ten points, multiplied there and interpolated back, they take 10.
"""

import functools

import torch
from torch import nn

_KERNEL, _TILE = 5, 6
_POINTS = (0, 1, -1, 2, -2, 1 / 2, -1 / 2, 3 / 2, -2 / 3)  # and infinity
_SPAN = _TILE + _KERNEL - 1
# With less than this, the two transforms cost more than the products save.
_FEWEST_PICTURES, _FEWEST_CHANNELS, _FEWEST_ROWS = 16, 16, 2 * _TILE


class WinogradConv2d(nn.Conv2d):
    """An unpadded `Conv2d` of stride 1, equal to it within rounding."""

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        count, channels, height, width = maps.shape
        rows = height - _KERNEL + 1
        if not (
            self.training
            and self.kernel_size == (_KERNEL, _KERNEL)
            and maps.is_cpu
            and not torch.is_autocast_enabled("cpu")
            and count >= _FEWEST_PICTURES
            and channels >= _FEWEST_CHANNELS
            and rows >= _FEWEST_ROWS
        ):
            return super().forward(maps)

        into, of_kernel, back = _transforms(height)
        spread = into @ maps.permute(2, 0, 3, 1).reshape(height, -1)
        strips = spread.view(_SPAN, -1, 1, width, channels).permute(0, 1, 4, 2, 3)
        kernels = torch.einsum("pr,oirc->poci", of_kernel, self.weight).contiguous()
        products = [
            # Every output row takes the value at the point 1 once, so the bias goes in there.
            nn.functional.conv2d(
                strip, kernel[:, None].permute(0, 3, 1, 2), self.bias if point == 1 else None
            )
            for point, (strip, kernel) in enumerate(zip(strips, kernels, strict=True))
        ]
        stacked = torch.stack([product.permute(0, 2, 3, 1) for product in products])
        tiles = (back @ stacked.view(_SPAN, -1)).view(_TILE, -1, count, *stacked.shape[-2:])
        whole = tiles.permute(2, 1, 0, 3, 4).flatten(1, 2)
        return (whole[:, :rows] if rows % _TILE else whole).permute(0, 3, 1, 2)


@functools.cache
def _transforms(height: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Return the matrices that take the input's rows and the kernel's to the points, and back."""

    def evaluation(terms: int) -> torch.Tensor:
        finite = torch.tensor(_POINTS, dtype=torch.float64)[:, None] ** torch.arange(terms)
        return torch.cat([finite, torch.eye(terms)[-1:]])

    n_tiles = -(-(height - _KERNEL + 1) // _TILE)
    into = torch.zeros(_SPAN, n_tiles, (n_tiles - 1) * _TILE + _SPAN)
    for tile in range(n_tiles):
        into[:, tile, tile * _TILE : tile * _TILE + _SPAN] = evaluation(_SPAN).inverse().T
    return (
        into[..., :height].flatten(0, 1),
        evaluation(_KERNEL).float(),
        evaluation(_TILE).T.float(),
    )
