"""These need only pytest, PyTorch and NumPy: PYTHONPATH=src pytest --noconftest THIS_FILE."""

import contextlib
import copy
import functools
import io
import itertools
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from labrun.errors import DataError
from labrun.models.networks import loop
from labrun.models.networks.convnet import convnet
from labrun.models.networks.devices import repeatable
from labrun.models.networks.feed import Feed
from labrun.models.networks.loop import Trainer, outputs_of, scores_of

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
on_each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])

PIXELS = np.random.default_rng(0).random((54, 12, 12, 3), np.float32)
CLASSES = np.arange(54) % 2


@pytest.fixture(autouse=True)
def seeded():
    with repeatable(0, 2):
        yield


def trainer(device, network=None, **changes):
    settings = {
        "epochs": 4, "batch_size": 8, "optimizer": "sgd", "lr": 0.05, "momentum": 0.0,
        "weight_decay": 0.0, "schedule": "constant", "patience": None, "precision": "float32",
        "balance_classes": False, "compile": False,
    }  # fmt: skip
    torch.manual_seed(0)
    network = network or convnet([4, 8], 3, 1, 16, 2)
    return Trainer(network, SimpleNamespace(**settings | changes), torch.device(device), seed=5)


def feed(device, rows=range(44)):
    return Feed(PIXELS, CLASSES, np.array(rows), torch.device(device))


def weights(network):
    return torch.cat([p.detach().flatten() for p in network.parameters()]).cpu()


@on_each_device
@pytest.mark.parametrize("momentum", [0.0, 0.9])
def test_training_equals_a_plain_loop(device, momentum):
    ours = trainer(device, momentum=momentum)
    plain = copy.deepcopy(ours.network).to("cpu", memory_format=torch.contiguous_format)
    optimizer = torch.optim.SGD(plain.parameters(), lr=0.05, momentum=momentum)
    for epoch in range(4):
        rng = np.random.default_rng([5, epoch])
        rng.integers(2**62)
        for rows in torch.tensor(rng.permutation(44)).split(8):
            optimizer.zero_grad()
            logits = plain(torch.tensor(PIXELS)[rows].permute(0, 3, 1, 2))
            torch.nn.functional.cross_entropy(logits, torch.tensor(CLASSES)[rows]).backward()
            optimizer.step()
    list(ours.epochs(feed(device)))
    tolerance = 1e-5 if device == "cpu" else 1e-4
    torch.testing.assert_close(weights(ours.network), weights(plain), atol=tolerance, rtol=0)


@on_each_device
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_resuming_gives_the_same_weights(device, precision):
    settings = {"optimizer": "adamw", "lr": 0.01, "schedule": "cosine", "precision": precision}
    whole, first, second = (trainer(device, **settings) for _ in range(3))
    list(whole.epochs(feed(device)))
    list(itertools.islice(first.epochs(feed(device)), 2))
    torch.save(first.state(), saved := io.BytesIO())
    second.restore(torch.load(io.BytesIO(saved.getvalue()), "cpu", weights_only=True))
    assert len(list(second.epochs(feed(device)))) == 2
    assert second.history == whole.history
    assert torch.equal(weights(second.network), weights(whole.network))


@on_each_device
def test_early_stopping_ends_on_the_best_weights(device):
    stopping, validation = (
        trainer(device, epochs=200, patience=3, optimizer="adam", lr=0.01),
        feed(device, range(44, 54)),
    )
    losses = [metrics["val/loss"] for metrics in stopping.epochs(feed(device), validation)]
    assert len(losses) == np.argmin(losses) + 1 + 3
    assert scores_of(*outputs_of(stopping.network, validation), "val")["val/loss"] == min(losses)


class Attention(torch.nn.Module):
    """MultiheadAttention uses the weights of its `out_proj` without calling that layer."""

    def __init__(self):
        super().__init__()
        self.attention = torch.nn.MultiheadAttention(12, 2, batch_first=True)
        self.head = torch.nn.Linear(12, 2)

    def forward(self, pictures):
        rows = pictures.flatten(1, 2)
        return self.head(self.attention(rows, rows, rows)[0].mean(dim=1))


@on_each_device
@pytest.mark.parametrize("optimizer", ["sgd", "adamw"])
def test_every_layer_trains(device, optimizer):
    ours = trainer(device, Attention(), optimizer=optimizer, epochs=1)
    before = copy.deepcopy(ours.network.state_dict())
    list(ours.epochs(feed(device)))
    assert "attention.out_proj.weight" in before
    assert [name for name, p in ours.network.named_parameters() if p.equal(before[name])] == []


def test_a_diverging_loss_is_an_error():
    with pytest.raises(DataError, match=r"diverged.*train\.lr"):
        list(trainer("cpu", lr=1e30).epochs(feed("cpu")))


def test_balancing_gives_a_rare_class_its_share():
    """With nothing to learn from, the network can only answer with the classes' weights."""
    rare = Feed(0 * PIXELS, np.arange(54) // 48, np.arange(54), torch.device("cpu"))
    for balance, share in ((False, 1 / 9), (True, 1 / 2)):
        ours = trainer("cpu", balance_classes=balance, batch_size=54, lr=2.0, epochs=30)
        list(ours.epochs(rare))
        assert outputs_of(ours.network, rare)[0].softmax(1)[0, 1] == pytest.approx(share, abs=0.01)


@on_each_device
def test_a_compiled_network_trains_the_same(device, monkeypatch):
    if device == "cpu":  # the graph is traced, but no C++ is built
        monkeypatch.setattr(torch, "compile", functools.partial(torch.compile, backend="eager"))
    plain, compiled = (trainer(device, compile=choice, epochs=2) for choice in (False, True))
    for each in (plain, compiled):
        list(each.epochs(feed(device)))
    torch.testing.assert_close(weights(compiled.network), weights(plain.network))
    assert compiled.state()["network"].keys() == plain.state()["network"].keys()


@pytest.mark.parametrize("fits", [True, False])
@pytest.mark.parametrize("targets", [CLASSES, CLASSES / 2], ids=["classes", "numbers"])
def test_an_epoch_stays_on_the_device_and_never_waits_for_it(fits, targets, monkeypatch):
    """A meta tensor has no values, so reading one raises, as does mixing it with the host's."""
    monkeypatch.setattr(Feed, "_fits", lambda self: fits)
    monkeypatch.setattr(
        loop, "_optimizer", lambda network, _: torch.optim.SGD(network.parameters())
    )
    monkeypatch.setattr(torch, "autocast", lambda *_: contextlib.nullcontext())
    ours = trainer("meta", balance_classes=True)
    train = Feed(PIXELS, targets, np.arange(44), torch.device("meta"))
    outputs, seen = ours.steps(train, np.arange(44))
    assert outputs.is_meta and seen.is_meta and outputs.shape == (44, 2)
    assert all(p.grad.is_meta for p in ours.network.parameters())
    assert next(train.batches(8))[0].is_contiguous(memory_format=torch.channels_last)
    with pytest.raises(RuntimeError, match="meta"):
        outputs.sum().item()


def test_the_network_starts_as_in_keras():
    network = convnet([32, 64], 5, 9, 1000, 2)
    assert sum(p.numel() for p in network.parameters()) == 5_240_698
    limit = (6 / (5184 + 1000)) ** 0.5
    assert network[-3].weight.abs().max().item() == pytest.approx(limit, rel=1e-3)
    assert not any(p.any() for name, p in network.named_parameters() if "bias" in name)


def test_the_loop_imports_only_pytorch_and_numpy():
    program = (
        "import sys, numpy, torch; before = set(sys.modules); import labrun.models.networks.loop;"
        "print({m.split('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "{'labrun'}\n"
