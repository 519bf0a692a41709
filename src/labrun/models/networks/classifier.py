"""A network and its training, as a scikit-learn classifier."""

from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from labrun.models.networks.config import Device, Network, Training
from labrun.models.networks.devices import choose_device
from labrun.models.networks.fitting import OnEpoch, Runtime, outputs


class NetworkClassifier(ClassifierMixin, BaseEstimator):
    """Classifies pictures given as an array by picture, row, column and colour, from 0 to 1."""

    def __init__(
        self, network: Network, training: Training, device: Device = "auto", random_state: int = 0
    ) -> None:
        self.network = network
        self.training = training
        self.device = device
        self.random_state = random_state

    def fit(
        self,
        X: np.ndarray,
        y: Any,
        *,
        rows: np.ndarray | None = None,
        validation_rows: np.ndarray | None = None,
        checkpoint: Path | None = None,
        on_epoch: OnEpoch = lambda epoch, metrics: None,
    ) -> Self:
        """Train on `rows` of X, or on all of it, going on from `checkpoint` if that exists."""
        X = np.asarray(X, np.float32)
        self.classes_, classes = np.unique(y, return_inverse=True)
        self._runtime = Runtime(self.training, choose_device(self.device)[0], self.random_state)
        trainer = self._runtime.fit(
            lambda: self.network.build(X.shape[1], len(self.classes_)),
            X,
            classes,
            np.arange(len(X)) if rows is None else rows,
            validation_rows,
            checkpoint,
            on_epoch,
        )
        self.module_, self.history_ = trainer.network, trainer.history
        self.resumed_after_ = trainer.resumed_after
        return self

    def predict_proba(self, X: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        with self._runtime.active():
            return softmax(outputs(self.module_, np.asarray(X, np.float32), rows), axis=1)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
