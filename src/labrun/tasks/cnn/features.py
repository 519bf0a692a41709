"""A frozen network's features for every picture, cached by the picture's content."""

import contextlib
import hashlib
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch

from labrun.data.cache import cache_folder, one_at_a_time, replacing
from labrun.data.images.prepared import PreparedImages
from labrun.data.source import checksum, digest
from labrun.models.networks import transfer
from labrun.models.networks.fitting import Runtime

_CPU_BATCH = 4  # its maps stay in a core's cache


def extract_features(
    backbone: transfer.Backbone,
    key: object,
    images: PreparedImages,
    runtime: Runtime,
    advance: Callable[[], None],
) -> np.ndarray:
    """Return a row for each picture. `key` must pin the backbone.

    Every batch has one size, and one thread, so a picture's features have the same bits whatever
    else is in its batch or in the cache, and on any number of cores.
    """
    device, bfloat16 = runtime.device, runtime.training.precision == "bfloat16"
    size = _CPU_BATCH if device.type == "cpu" else runtime.training.batch_size
    code = checksum(Path(transfer.__file__)), version("timm"), torch.__version__
    name = digest([key, images.settings_key, device.type, bfloat16, size, code])[:32]
    files = [cache_folder() / "features" / name / f"{p.checksum}.npy" for p in images.pictures]
    features = np.empty((len(files), sum(backbone.widths)), np.float32)
    # The cores each run the network, or else prepare pictures and take turns on the GPU.
    turn = contextlib.nullcontext() if device.type == "cpu" else threading.Lock()

    def compute(rows: np.ndarray) -> None:
        torch.set_num_threads(1)
        pictures = torch.from_numpy(
            np.resize(pixels := images.pixels[rows], (size, *pixels.shape[1:]))
        )
        with turn, torch.inference_mode(), torch.autocast(device.type, torch.bfloat16, bfloat16):
            features[rows] = backbone(pictures.to(device).permute(0, 3, 1, 2))[: len(rows)].cpu()
        for row in rows:
            with contextlib.suppress(OSError), replacing(files[row]) as draft:
                np.save(draft, features[row])
            advance()

    with one_at_a_time(name), runtime.active(), ThreadPoolExecutor(runtime.threads) as pool:
        missing = []
        for row, file in enumerate(files):
            try:
                features[row] = np.load(file)
                advance()
            except (OSError, ValueError, EOFError):
                missing.append(row)
        backbone.to(device)
        list(
            pool.map(
                compute, [np.array(missing[at : at + size]) for at in range(0, len(missing), size)]
            )
        )
    return features


def weights_checksum(module: torch.nn.Module) -> str:
    sha256 = hashlib.sha256()
    for values in module.state_dict().values():
        sha256.update(values.contiguous().numpy())
    return sha256.hexdigest()
