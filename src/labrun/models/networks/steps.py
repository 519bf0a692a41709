"""One step of gradient descent, replayed as a CUDA graph on a GPU."""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch
from torch import nn

from labrun.models.networks.devices import uses_bfloat16

_STEPS_BEFORE_CAPTURE = 3


class Stepper:
    """Keeps its totals on the device, so that no step waits for the host."""

    def __init__(self, network: nn.Module, settings: Any, device: torch.device) -> None:
        self.network = network
        self.loss_sum = torch.zeros((), device=device)
        self.correct = torch.zeros((), dtype=torch.int64, device=device)
        self._device = device
        self._bfloat16 = uses_bfloat16(settings.precision, device, settings.batch_size)
        # A graph would freeze a plain number, so on a GPU the rate is a tensor.
        self._rate = torch.tensor(settings.lr, device=device) if device.type == "cuda" else None
        self.optimizer = _optimizer(network, settings, capturable=device.type == "cuda")
        plain_sgd = settings.optimizer == "sgd" and not (settings.momentum or settings.weight_decay)
        direct = plain_sgd and device.type == "cpu" and not self._bfloat16
        self._direct = [
            m
            for m in network.modules()
            if direct and isinstance(m, nn.Linear) and m.bias is not None
        ]
        self._batch_size = settings.batch_size
        self._warm_steps = 0
        # glibc keeps freed memory up to twice the largest block freed so far (32 MB at most).
        # Below that, each step would fault its activations in afresh.
        torch.empty(33_000_000, dtype=torch.uint8)
        self._graph: torch.cuda.CUDAGraph | None = None

    def start_epoch(self, rate: float) -> None:
        self.network.train()
        self.loss_sum.zero_()
        self.correct.zero_()
        for group in self.optimizer.param_groups:
            group["lr"] = rate if self._rate is None else self._rate.fill_(rate)

    def __call__(self, pictures: torch.Tensor, classes: torch.Tensor) -> None:
        if self._device.type != "cuda" or len(pictures) != self._batch_size:
            self._step(pictures, classes)
        elif self._warm_steps < _STEPS_BEFORE_CAPTURE:
            self._warm_up(pictures, classes)
        else:
            self._replay(pictures, classes)

    def _step(self, pictures: torch.Tensor, classes: torch.Tensor) -> None:
        self.optimizer.zero_grad()
        with _updating_in_place(self._direct, self.optimizer.param_groups[0]["lr"]):
            with torch.autocast(
                self._device.type, torch.bfloat16, self._bfloat16, cache_enabled=False
            ):
                logits = self.network(pictures)
            loss = nn.functional.cross_entropy(logits.float(), classes)
            loss.backward()
        self.optimizer.step()
        self.loss_sum.add_(loss.detach(), alpha=len(classes))
        self.correct.add_((logits.argmax(dim=1) == classes).sum())

    def _warm_up(self, pictures: torch.Tensor, classes: torch.Tensor) -> None:
        """Take a real step on a side stream, as PyTorch asks before a capture."""
        side, main = torch.cuda.Stream(), torch.cuda.current_stream()
        side.wait_stream(main)
        with torch.cuda.stream(side):
            self._step(pictures, classes)
        main.wait_stream(side)
        self._warm_steps += 1

    def _replay(self, pictures: torch.Tensor, classes: torch.Tensor) -> None:
        if self._graph is None:
            self._inputs = pictures.clone(), classes.clone()
            self._graph = torch.cuda.CUDAGraph()
            self.optimizer.zero_grad()
            with torch.cuda.graph(self._graph):  # records the step without taking it
                self._step(*self._inputs)
        self._inputs[0].copy_(pictures)
        self._inputs[1].copy_(classes)
        self._graph.replay()


@contextlib.contextmanager
def _updating_in_place(layers: list[nn.Linear], rate: float) -> Iterator[None]:
    """Give dense layers their plain SGD update without ever storing their weights' gradient.

    That gradient is as large as the weights, and writing and rereading it is most of a small
    batch's time. It equals (output gradient)ᵀ · input, which can be added in one product.
    """
    calls: list[tuple[Any, torch.Tensor, torch.Tensor]] = []

    def remember(layer: nn.Module, inputs: tuple[torch.Tensor], output: torch.Tensor) -> None:
        output.register_hook(lambda slope: calls.append((layer, inputs[0].detach(), slope)))

    with contextlib.ExitStack() as undo:
        for layer in layers:
            if layer.weight.requires_grad:
                undo.enter_context(layer.register_forward_hook(remember))
                undo.callback(layer.weight.requires_grad_, True)
                layer.weight.requires_grad_(False)
        yield
    for layer, given, slope in calls:
        layer.weight.data.addmm_(slope.flatten(0, -2).T, given.flatten(0, -2), alpha=-rate)


def _optimizer(network: nn.Module, settings: Any, capturable: bool) -> torch.optim.Optimizer:
    shared = {"lr": settings.lr, "weight_decay": settings.weight_decay, "fused": True}
    if settings.optimizer == "sgd":
        return torch.optim.SGD(network.parameters(), momentum=settings.momentum, **shared)
    adam = torch.optim.AdamW if settings.optimizer == "adamw" else torch.optim.Adam
    return adam(network.parameters(), capturable=capturable, **shared)
