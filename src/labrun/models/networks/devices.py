"""Choosing the device, and making what runs on it repeatable."""

import contextlib
from collections.abc import Iterator

import torch

from labrun.errors import SetupError

_SMALLEST_BATCH_FOR_BFLOAT16 = 32


def choose_device(wanted: str) -> torch.device:
    if wanted == "cuda" and not torch.cuda.is_available():
        cause = "finds no CUDA GPU" if torch.version.cuda else "was installed without CUDA"
        raise SetupError(f"device=cuda, but PyTorch {cause}. Use device=auto or device=cpu.")
    return torch.device("cuda" if wanted != "cpu" and torch.cuda.is_available() else "cpu")


def uses_bfloat16(precision: str, device: torch.device, batch_size: int) -> bool:
    """`auto` keeps the CPU in float32, so that a seed means much the same on every laptop."""
    if precision != "auto":
        return precision == "bfloat16"
    pays = device.type == "cuda" and batch_size >= _SMALLEST_BATCH_FOR_BFLOAT16
    return pays and torch.cuda.is_bf16_supported(including_emulation=False)


def device_name(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"{torch.get_num_threads()} threads"


@contextlib.contextmanager
def repeatable(seed: int, threads: int) -> Iterator[None]:
    """Seed PyTorch and fix its algorithms and threads, then give the caller's back."""
    cudnn, threads_before = torch.backends.cudnn, torch.get_num_threads()
    gpus = [torch.cuda.current_device()] if torch.cuda.is_initialized() else []
    with (
        torch.random.fork_rng(gpus),
        cudnn.flags(enabled=True, benchmark=False, deterministic=True),
    ):
        torch.manual_seed(seed)
        torch.set_num_threads(threads)
        try:
            yield
        finally:
            torch.set_num_threads(threads_before)
