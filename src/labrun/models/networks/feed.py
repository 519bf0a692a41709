"""Serving pictures to a network in batches."""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from labrun.models.networks.devices import free_memory

Batch = tuple[torch.Tensor, torch.Tensor]
Augment = Callable[[torch.Tensor], torch.Tensor]

_SHARE_OF_FREE_GPU_MEMORY = 0.5


class Feed:
    """The chosen rows of `pixels`, which is indexed by picture, row, column and colour.

    They stay on a GPU when they fit. Otherwise a batch is read only when it is due, so `pixels`
    may be a mapped file that is larger than memory. `targets` holds class numbers, or floats.
    """

    def __init__(
        self,
        pixels: np.ndarray,
        targets: np.ndarray,
        rows: np.ndarray,
        device: torch.device,
        augment: Augment | None = None,
    ) -> None:
        self.device = device
        self.pixels_per_picture = pixels.shape[1] * pixels.shape[2]
        self._pixels, self._rows, self._augment = pixels, rows, augment
        kind = torch.float32 if targets.dtype.kind == "f" else torch.int64
        self.targets = torch.as_tensor(targets[rows], dtype=kind, device=device)
        self.class_weights = None
        if kind == torch.int64:
            counts = np.bincount(targets[rows])
            weights = len(rows) / np.count_nonzero(counts) / counts.clip(1)
            self.class_weights = torch.as_tensor(weights, dtype=torch.float32, device=device)
        self._resident = None
        if device.type != "cpu" and not augment and self._fits():
            self._resident = torch.empty((len(rows), *pixels.shape[1:]), device=device)
            for start in range(0, len(rows), 1024):
                part = slice(start, start + 1024)
                self._resident[part] = torch.from_numpy(pixels[rows[part]])

    def __len__(self) -> int:
        return len(self._rows)

    def batches(self, size: int, order: np.ndarray | None = None) -> Iterator[Batch]:
        order = np.arange(len(self)) if order is None else order
        on_device = torch.as_tensor(order, device=self.device)
        starts = list(range(0, len(order), size))
        if size > 1 and len(order) % size == 1 and len(starts) > 1:
            starts.pop()  # batch norm cannot learn from a lone picture
        for start, stop in zip(starts, [*starts[1:], len(order)], strict=True):
            chosen = on_device[start:stop]
            if self._resident is None:
                pictures = self._from_host(order[start:stop])
            else:
                pictures = self._resident[chosen].permute(0, 3, 1, 2)
            yield pictures, self.targets[chosen]

    def _from_host(self, positions: np.ndarray) -> torch.Tensor:
        # The permutation is a view, so channels stay last in memory, where convolution is fastest.
        pictures = torch.from_numpy(np.asarray(self._pixels[self._rows[positions]])).permute(
            0, 3, 1, 2
        )
        if self._augment:
            for picture in pictures:
                picture.copy_(self._augment(picture))
        if self.device.type == "cuda":
            return pictures.pin_memory().to(self.device, non_blocking=True)
        return pictures.to(self.device)

    def _fits(self) -> bool:
        needed = len(self._rows) * self._pixels[0].nbytes
        return needed < _SHARE_OF_FREE_GPU_MEMORY * free_memory(self.device)
