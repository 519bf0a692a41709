"""Choosing the device, and making what runs on it repeatable."""

import contextlib
import os
import re
import warnings
from collections.abc import Iterator

import torch

from labrun.errors import SetupError

_SMALLEST_BATCH_FOR_BFLOAT16 = 32


def choose_device(wanted: str) -> tuple[torch.device, str]:
    """Return the device, and a note if `auto` had to pass over a GPU."""
    if wanted in ("auto", "cuda") and torch.cuda.is_available():
        card, share = _share_of_cards()
        device = torch.device("cuda", card)
        if not (fault := _fault_of(device)):
            torch.cuda.set_device(device)
            if share < 1:
                torch.cuda.set_per_process_memory_fraction(share, device)
            return device, ""
        if wanted == "cuda":
            raise SetupError(f"device=cuda, but {fault} Or use device=cpu.")
        return torch.device("cpu"), f"The CPU was used, because {fault}"
    if wanted in ("auto", "mps") and torch.backends.mps.is_available():
        return torch.device("mps"), ""
    if wanted in ("auto", "cpu"):
        return torch.device("cpu"), ""
    cause = "finds no CUDA GPU" if torch.version.cuda else "was installed without CUDA"
    cause = "finds no Apple GPU" if wanted == "mps" else cause
    raise SetupError(f"device={wanted}, but PyTorch {cause}. Use device=auto or device=cpu.")


def _share_of_cards() -> tuple[int, float]:
    """Return this process's card and its share of the memory. A sweep's workers take turns."""
    if "LABRUN_WORKER" not in os.environ:
        return torch.cuda.current_device(), 1.0
    slot, workers = map(int, os.environ["LABRUN_WORKER"].split("/"))
    cards = torch.cuda.device_count()
    return slot % cards, 1 / len(range(slot % cards, workers, cards))


def _fault_of(card: torch.device) -> str:
    """Run one kernel: `is_available` is also true for a card that the wheel has none for."""
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(1, device=card).add(1).item()
    except RuntimeError as error:
        reason = str(error).partition("\n")[0]
        advice = " Install a build of PyTorch for that card." if "kernel image" in reason else ""
        return f"PyTorch {torch.__version__} cannot use the GPU ({reason}).{advice}"
    return ""


def free_memory(device: torch.device) -> float:
    """Return the bytes that this process may still take on a GPU."""
    if device.type == "mps":
        return torch.mps.recommended_max_memory() - torch.mps.driver_allocated_memory()
    free, total = torch.cuda.mem_get_info(device)
    return min(free, total * _share_of_cards()[1] - torch.cuda.memory_allocated(device))


def uses_bfloat16(precision: str, device: torch.device, batch_size: int) -> bool:
    """`auto` keeps the CPU in float32, so that a seed means much the same on every laptop."""
    if precision != "auto":
        return precision == "bfloat16"
    pays = device.type == "cuda" and batch_size >= _SMALLEST_BATCH_FOR_BFLOAT16
    return pays and torch.cuda.get_device_capability(device) >= (8, 0)


def device_name(device: torch.device, threads: int) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return "Apple GPU" if device.type == "mps" else f"{threads} threads"


@contextlib.contextmanager
def explaining_memory(batch_size: int) -> Iterator[None]:
    """Turn any device's failure to allocate into advice."""
    try:
        yield
    except RuntimeError as error:
        if not re.search("out of memory|(can't|not enough) (allocate )?memory", str(error)):
            raise
        raise SetupError(
            f"Memory ran out at train.batch_size={batch_size}. Lower that, or prepare.size."
        ) from error


@contextlib.contextmanager
def repeatable(seed: int, threads: int) -> Iterator[None]:
    """Seed PyTorch, fix its algorithms and threads and turn TF32 off, then restore the caller's."""
    threads_before, precision_before = torch.get_num_threads(), torch.get_float32_matmul_precision()
    gpus = [_share_of_cards()[0]] if torch.cuda.is_initialized() else []
    with (
        torch.random.fork_rng(gpus),
        torch.backends.cudnn.flags(True, benchmark=False, deterministic=True, allow_tf32=False),
    ):
        torch.manual_seed(seed)
        torch.set_num_threads(threads)
        torch.set_float32_matmul_precision("highest")
        try:
            yield
        finally:
            torch.set_num_threads(threads_before)
            torch.set_float32_matmul_precision(precision_before)
