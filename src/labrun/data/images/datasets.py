"""The pictures of the `dataset` config group."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from labrun.data.datasets import Dataset, TableDataset

if TYPE_CHECKING:
    from labrun.data.images.album import Album
    from labrun.data.samples import Samples


@dataclass(frozen=True, kw_only=True)
class ImageDataset(Dataset, ABC):
    @abstractmethod
    def album(self) -> Album: ...


@dataclass(frozen=True, kw_only=True)
class Digits(TableDataset, ImageDataset):
    def load(self) -> Samples:
        from labrun.data.builtin import load_from_sklearn

        return load_from_sklearn("digits", "Handwritten digits")

    def album(self) -> Album:
        from labrun.data.images.album import album_of_arrays

        table = self.load()
        pixels = table.inputs.to_numpy().reshape(-1, 8, 8) / 16
        return album_of_arrays(table.title, table.source, pixels, table.target.tolist())


@dataclass(frozen=True, kw_only=True)
class PublishedImages(ImageDataset):
    """Files at one address, each with its checksum."""

    title: str
    credit: str
    folder: str
    url: str
    files: list[tuple[str, str]]

    def album(self) -> Album:
        from labrun.data.download import fetch
        from labrun.data.images.folder import album_of_files

        files = {
            name: fetch(f"{self.folder}/{name}", f"{self.url}/{name}", sha256)
            for name, sha256 in self.files
        }
        return album_of_files(self.title, files, self.folder, self.url, self.credit)


@dataclass(frozen=True, kw_only=True)
class ImageFolder(ImageDataset):
    path: str

    def album(self) -> Album:
        from labrun.data.images.folder import album_of_folder

        return album_of_folder(self.path)

    def files_checksum(self) -> str:
        return self.album().source.sha256


@dataclass(frozen=True, kw_only=True)
class Torchvision(ImageDataset):
    name: Literal["MNIST", "FashionMNIST", "KMNIST", "CIFAR10", "CIFAR100"]
    credit: str

    def album(self) -> Album:
        from labrun.data.images.torchvision import album_from_torchvision

        return album_from_torchvision(self.name, self.credit)
