"""These need only pytest, PyTorch and NumPy: PYTHONPATH=src pytest --noconftest THIS_FILE."""

import copy
import io
import itertools
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from labrun.errors import DataError, SetupError
from labrun.models.networks.convnet import convnet
from labrun.models.networks.devices import choose_device, repeatable
from labrun.models.networks.feed import Feed
from labrun.models.networks.loop import Trainer, evaluate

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
    tolerance = 1e-5 if device == "cpu" else 1e-2  # cuDNN convolves in TF32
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
    assert evaluate(stopping.network, validation)[0] == min(losses)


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


def test_asking_for_a_missing_gpu_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device("auto").type == "cpu"
    with pytest.raises(SetupError, match="device=auto"):
        choose_device("cuda")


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
