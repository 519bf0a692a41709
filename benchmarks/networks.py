"""The CNN's training loop, and the neuron's whole command."""

import logging
import multiprocessing
import statistics
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import lightning
import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from benchmarks.measure import TRAIN, Comparison, empty_folder, median_run, run_command, script
from benchmarks.peers.network import plain_network, train_epoch
from labrun.config.composing import compose
from labrun.models.networks.classifier import NetworkClassifier

EPOCHS = 6


class Module(lightning.LightningModule):
    def __init__(self, on_epoch):
        super().__init__()
        self.network = plain_network()
        self.on_epoch = on_epoch

    def training_step(self, batch, index):
        return nn.functional.cross_entropy(self.network(batch[0]), batch[1])

    def on_train_epoch_end(self):
        self.on_epoch()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.01)


def as_tensors(pixels, classes):
    return torch.tensor(pixels).permute(0, 3, 1, 2).contiguous(), torch.tensor(classes)


def with_lightning(pixels, classes, device, on_epoch):
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    trainer = lightning.Trainer(max_epochs=EPOCHS, accelerator=device, devices=1, barebones=True)
    loader = DataLoader(TensorDataset(*as_tensors(pixels, classes)), 64, shuffle=True)
    trainer.fit(Module(on_epoch), loader)


def with_plain_loop(pixels, classes, device, on_epoch):
    network = plain_network().to(device)
    pictures, targets = (tensor.to(device) for tensor in as_tensors(pixels, classes))
    for _ in range(EPOCHS):
        train_epoch(network, pictures, targets)
        on_epoch()


def with_labrun(batch_size, precision, pixels, classes, device, on_epoch):
    settings = [f"batch_size={batch_size}", f"precision={precision}", f"epochs={EPOCHS}"]
    task = compose(["task=cnn", *(f"train.{setting}" for setting in settings)]).task
    NetworkClassifier(task.model, task.train, device).fit(pixels, classes, on_epoch=on_epoch)


def epoch_seconds(train, count, device, seed):
    """Return the times of the epochs after the first, which warms up."""
    rng, ends = np.random.default_rng(seed), []

    def on_epoch(*_):
        if device == "cuda":
            torch.cuda.synchronize()
        ends.append(time.perf_counter())

    train(rng.random((count, 48, 48, 3), np.float32), rng.integers(2, size=count), device, on_epoch)
    return list(np.diff(ends))


def in_own_process(*arguments):
    """Neither side may inherit the state that the other left the memory allocator in."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(epoch_seconds, *arguments).result()


def throughput(seed):
    cases = [("cpu", 64, "float32", 1024), ("cpu", 1, "float32", 128)]
    if torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported():
        cases.append(("cpu", 64, "bfloat16", 1024))
    if torch.cuda.is_available():
        cases += [("cuda", 64, "auto", 16384), ("cuda", 1, "auto", 1024)]
    for device, batch_size, precision, count in cases:
        name, peer = (
            ("Lightning", with_lightning) if batch_size > 1 else ("plain loop", with_plain_loop)
        )
        theirs, ours = [], []
        for _ in range(2):
            theirs += in_own_process(peer, count, device, seed)
            ours += in_own_process(partial(with_labrun, batch_size, precision), count, device, seed)
        times = statistics.median(theirs), statistics.median(ours)
        rates = f"{count / times[1]:.0f} against {count / times[0]:.0f} pictures a second"
        yield Comparison(
            f"CNN epoch, {device}, batch {batch_size}, {precision}", name, *times, rates
        )


def neuron(seed):
    commands = script("one_run.py"), [*TRAIN, "task=neuron"]
    fresh = [median_run(command).seconds for command in commands]
    yield Comparison("task=neuron, new store", "one MLflow run", *fresh)
    with empty_folder() as folder:
        for command in commands:
            run_command(command, folder)
        used = [median_run(command, 5, folder=folder).seconds for command in commands]
    yield Comparison("task=neuron, existing store", "one MLflow run", *used)
