import pytest
import torch

from labrun.config.composing import compose
from labrun.errors import SetupError
from labrun.models.networks import devices


@pytest.fixture
def two_cards(monkeypatch):
    """PyTorch reports two cards, and records the share of memory that each is given."""
    shares = {}
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    monkeypatch.setattr(torch.cuda, "set_device", lambda card: None)
    monkeypatch.setattr(
        torch.cuda,
        "set_per_process_memory_fraction",
        lambda share, card: shares.update({card: share}),
    )
    return shares


@pytest.mark.parametrize("wanted", ["cuda", "mps"])
def test_asking_for_a_missing_gpu_is_an_error(wanted, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    assert devices.choose_device("auto") == (torch.device("cpu"), "")
    with pytest.raises(SetupError, match=f"device={wanted}, but .*device=auto"):
        devices.choose_device(wanted)


def test_auto_takes_an_apple_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert [devices.choose_device(wanted)[0].type for wanted in ("auto", "cpu")] == ["mps", "cpu"]


def test_a_card_without_kernels_is_passed_over_with_the_reason(two_cards, monkeypatch):
    def fail(*_, **__):
        raise RuntimeError(
            "CUDA error: no kernel image is available for execution on the device\n…"
        )

    monkeypatch.setattr(torch, "ones", fail)
    device, note = devices.choose_device("auto")
    assert device.type == "cpu" and "no kernel image" in note and "Install a build" in note
    with pytest.raises(SetupError, match="no kernel image"):
        devices.choose_device("cuda")


def test_a_sweep_shares_out_the_cards_and_their_memory(two_cards, monkeypatch):
    monkeypatch.setattr(devices, "_fault_of", lambda card: "")
    cards = []
    for slot in range(3):
        monkeypatch.setenv("LABRUN_WORKER", f"{slot}/3")
        cards.append(devices.choose_device("auto")[0].index)
    assert cards == [0, 1, 0] and two_cards == {torch.device("cuda", 0): 0.5}
    monkeypatch.setattr("labrun.cores.available", lambda: 8)
    assert [compose(["task=cnn", f"device={d}"]).task.threads() for d in ("auto", "cpu")] == [4, 8]


def test_running_out_of_memory_names_the_batch_size():
    with pytest.raises(SetupError, match=r"train\.batch_size=64"), devices.explaining_memory(64):
        torch.empty(2**60, dtype=torch.uint8)
    with pytest.raises(SetupError, match=r"train\.batch_size=8"), devices.explaining_memory(8):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")
    with pytest.raises(RuntimeError, match="must match"), devices.explaining_memory(8):
        torch.ones(2) + torch.ones(3)


def test_float32_means_no_tf32():
    def uses_tf32():
        return torch.backends.cudnn.allow_tf32, torch.get_float32_matmul_precision() != "highest"

    torch.set_float32_matmul_precision("high")
    try:
        with devices.repeatable(0, 1):
            assert uses_tf32() == (False, False)
        assert uses_tf32() == (True, True)
    finally:
        torch.set_float32_matmul_precision("highest")
