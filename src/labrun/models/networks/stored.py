"""A trained network as it is stored with a run. Stored runs name this module."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import torch
from scipy.special import softmax

from labrun import cores, schema
from labrun.data.images import decoding, pixels
from labrun.data.images.config import Preparation
from labrun.data.images.folder import pictures_in
from labrun.errors import ConfigError, DataError, SetupError
from labrun.models.networks.config import Network
from labrun.models.networks.fitting import outputs

FORMAT_VERSION = 2
_FILES_AT_ONCE = 64
_RANGES_OF_FORMAT_1 = {"uint16": (0, 65535)}


@dataclass(frozen=True)
class Regression:
    """The prediction is `centre + spread * output`, and its 90% interval is `margin` either way."""

    centre: float
    spread: float
    margin: float


@dataclass(frozen=True)
class ImagePredictor:
    """Predicts from the paths of image files, which it prepares as the training pictures were."""

    network: Network
    preparation: Preparation
    classes: list[str]
    module: torch.nn.Module
    ranges: dict[str, pixels.Range]
    regression: Regression | None = None

    loader_module: ClassVar[str] = __name__
    requirements: ClassVar[tuple[str, ...]] = (
        "imagecodecs",
        "scikit-image",
        "tifffile",
        "torch",
        "torchvision",
    )

    def predict(self, model_input: Any, params: Any = None) -> np.ndarray:
        return self._answers_or_error(model_input).predicted.to_numpy()

    def predict_proba(self, files: Any) -> pd.DataFrame:
        """Return a row a file and a column a class."""
        if self.regression:
            raise ConfigError("This network predicts a number, so it has no probabilities.")
        return self._answers_or_error(files).iloc[:, 1:].set_axis(self.classes, axis="columns")

    def describe(self, path: Path) -> pd.DataFrame:
        """Return a row for the picture, or for each picture in the folder."""
        if not (files := pictures_in(path) if path.is_dir() else {path.name: path}):
            raise DataError(f"{path} holds no pictures.")
        answers, problems = self._answers(list(files.values()))
        return pd.DataFrame({"image": list(files)}).join(answers).assign(problem=problems)

    def get_raw_model(self) -> "ImagePredictor":
        return self

    def input_example(self) -> pd.DataFrame | None:
        """Its inputs are paths, which mean nothing on another machine."""
        return None

    def save(self, folder: Path) -> None:
        kind = type(self.network)
        if kind.__module__ == "__main__" or "<locals>" in kind.__qualname__:
            raise ConfigError(
                f"The network's class {kind.__name__} is defined in a script or a function, where "
                "loading could not find it. Define it at the top level of a module of its own."
            )
        description = {
            "format_version": FORMAT_VERSION,
            "network": {
                schema.TARGET: f"{kind.__module__}.{kind.__qualname__}",
                **asdict(self.network),
            },
            "preparation": asdict(self.preparation),
            "classes": self.classes,
            "ranges": self.ranges,
            "regression": self.regression and asdict(self.regression),
        }
        (folder / "network.json").write_text(json.dumps(description, indent=2), encoding="utf-8")
        torch.save(self.module.state_dict(), folder / "weights.pt")

    def _answers_or_error(self, files: Any) -> pd.DataFrame:
        answers, problems = self._answers([Path(f) for f in np.asarray(files, object).ravel()])
        if problem := next(filter(None, problems), None):
            raise DataError(problem)
        return answers

    def _answers(self, files: list[Path]) -> tuple[pd.DataFrame, list[str]]:
        """Return a row for each file that can be read, and what is wrong with each file."""
        parts = [np.empty((0, len(self.classes) or 1))]
        problems: list[str] = []
        for start in range(0, len(files), _FILES_AT_ONCE):
            batch = cores.thread_map(self._prepared, files[start : start + _FILES_AT_ONCE])
            problems += [item if isinstance(item, str) else "" for item in batch]
            if pictures := [item for item in batch if not isinstance(item, str)]:
                parts.append(outputs(self.module, np.stack(pictures)))
        values = np.concatenate(parts)
        read = [position for position, problem in enumerate(problems) if not problem]
        if scale := self.regression:
            predicted = scale.centre + scale.spread * values[:, 0]
            ends = {"lower_90": predicted - scale.margin, "upper_90": predicted + scale.margin}
            return pd.DataFrame({"predicted": predicted, **ends}, read), problems
        chances = pd.DataFrame(softmax(values, axis=1), read, map("p({})".format, self.classes))
        chances.insert(0, "predicted", np.array(self.classes, object)[values.argmax(axis=1)])
        return chances, problems

    def _prepared(self, file: Path) -> np.ndarray | str:
        try:
            raster = decoding.decode(file)
        except DataError as error:
            return f"Cannot use {file}: {error}."
        return pixels.prepare(raster.on_white(raster.sample_range(self.ranges)), self.preparation)


class PretrainedPredictor(ImagePredictor):
    requirements = (*ImagePredictor.requirements, "timm")


def _load_pyfunc(folder: str) -> ImagePredictor:
    """Read a model back onto the CPU, for `mlflow.pyfunc.load_model`. No pickle is executed."""
    description = json.loads(Path(folder, "network.json").read_text(encoding="utf-8"))
    if description["format_version"] > FORMAT_VERSION:
        raise SetupError("This model was stored by a newer labrun. Upgrade to load it.")
    name, classes = description["network"][schema.TARGET], description["classes"]
    try:
        network = schema.build(Network, description["network"])  # type: ignore[type-abstract]
    except ConfigError as error:
        raise SetupError(
            f"The stored network needs its class {name}, as it was in training. Load it in the "
            f"script or the folder that trained it. {error}"
        ) from error
    preparation = Preparation(**description["preparation"])
    module = network.build(preparation.side, len(classes) or 1)
    weights = torch.load(Path(folder, "weights.pt"), "cpu", weights_only=True)
    try:
        module.load_state_dict(weights)
    except RuntimeError as error:
        raise SetupError(f"The layers of {name} have changed since it was stored.") from error
    ranges = description.get("ranges", _RANGES_OF_FORMAT_1)
    regression = Regression(**scale) if (scale := description.get("regression")) else None
    return ImagePredictor(network, preparation, classes, module, ranges, regression)
