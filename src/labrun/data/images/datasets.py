"""The pictures of the `dataset` config group."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from labrun.data.datasets import Dataset, TableDataset
from labrun.data.images.config import FolderConfig
from labrun.errors import ConfigError

if TYPE_CHECKING:
    from labrun.data.images.collection import ImageCollection
    from labrun.data.samples import Samples


@dataclass(frozen=True, kw_only=True)
class ImageDataset(Dataset, ABC):
    @abstractmethod
    def images(self) -> ImageCollection: ...


@dataclass(frozen=True, kw_only=True)
class Digits(TableDataset, ImageDataset):
    def load(self) -> Samples:
        from labrun.data.builtin import load_from_sklearn

        return load_from_sklearn("digits", "Handwritten digits")

    def images(self) -> ImageCollection:
        from labrun.data.images.collection import ImageCollection, pictures_of_arrays

        table = self.load()
        pixels = table.inputs.to_numpy().reshape(-1, 8, 8) / 16
        return ImageCollection(
            table.title, table.source, pictures_of_arrays(pixels, table.target.tolist())
        )


@dataclass(frozen=True, kw_only=True)
class PublishedImages(ImageDataset):
    """Files at one address, each with its checksum."""

    title: str
    credit: str
    folder: str
    url: str
    files: list[tuple[str, str]]

    def images(self) -> ImageCollection:
        from labrun.data.download import fetch
        from labrun.data.images.folder import label_files

        files = {
            name: fetch(f"{self.folder}/{name}", f"{self.url}/{name}", sha256)
            for name, sha256 in self.files
        }
        return label_files(self.title, files, self.folder, self.url, self.credit)


@dataclass(frozen=True, kw_only=True)
class ImageFolder(FolderConfig, ImageDataset):
    def __post_init__(self) -> None:
        if not self.labels and (self.target or self.image or self.kind == "regression"):
            raise ConfigError("Name the table that has the pictures' labels: dataset.labels=FILE.")

    def images(self) -> ImageCollection:
        from labrun.data.images.folder import read_folder

        return read_folder(self)

    def files_checksum(self) -> str:
        return self.images().source.sha256


@dataclass(frozen=True, kw_only=True)
class Torchvision(ImageDataset):
    name: Literal["MNIST", "FashionMNIST", "KMNIST", "CIFAR10", "CIFAR100"]
    credit: str

    def images(self) -> ImageCollection:
        from labrun.data.images.torchvision import read_torchvision

        return read_torchvision(self.name, self.credit)
