"""Finding a pretrained network: in the user's files, in Hugging Face's cache, or on its hub."""

from pathlib import Path
from typing import Any

import timm
from huggingface_hub import try_to_load_from_cache

from labrun import paths
from labrun.data.download import data_folders
from labrun.errors import ConfigError, SetupError, suggest

_WEIGHTS, _CONFIG = "model.safetensors", "config.json"


def load_pretrained(name: str, size: int | None) -> tuple[Any, dict[str, Any]]:
    """Return timm's network, and the arguments that build its architecture again."""
    source, file, advice = _locate(name.removeprefix("hf-hub:").removeprefix("local-dir:"))
    overlay = {"file": str(file)} if file else None

    def create(**arguments: Any) -> Any:
        try:
            return timm.create_model(source, True, None, overlay, num_classes=0, **arguments)
        except (
            Exception
        ) as error:  # the hub, the network and each file format fail in their own way
            cause = str(error).strip().partition("\n")[0][:200]
            raise SetupError(f"Cannot load model.name={name} ({cause}). {advice}") from error

    network, resized = create(), {}
    expected = network.pretrained_cfg
    side = size or expected["input_size"][-1]
    if expected.get("fixed_input_size") and tuple(expected["input_size"][1:]) != (side, side):
        network = create(**(resized := {"img_size": side}))
    return network, {**network.pretrained_model_args, **resized, "num_classes": 0}


def _locate(name: str) -> tuple[str, Path | None, str]:
    """Return timm's name for the network, its weights' file if any, and what to do on failure."""
    path = paths.absolute(name)
    if path.is_file() or (path / _CONFIG).is_file():
        return *_in_files(path), "Check that the file is whole, and is of that network."
    if "/" not in name and timm.is_model(name):
        repository, file, address = _published(name)
        saved = f"{name}{Path(file).suffix}"
        return name, _on_this_machine(saved, repository, file), _advice(address, saved)
    if name.count("/") == 1 and not path.parent.is_dir() and not name.endswith(".safetensors"):
        return _on_hub(name)
    if "/" in name or "\\" in name or name.endswith((".safetensors", ".pth", ".pt", ".bin")):
        raise ConfigError(f"model.name={name} is no file, nor a folder with a {_CONFIG}.")
    raise _unknown(name)


def _in_files(path: Path) -> tuple[str, Path | None]:
    if path.is_dir():
        return f"local-dir:{path}", None
    if timm.is_model(path.stem):
        return path.stem, path
    if path.name == _WEIGHTS and path.with_name(_CONFIG).is_file():
        return f"local-dir:{path.parent}", None
    raise ConfigError(
        f"Cannot tell which network {path.name} holds. Name the file after it, as in "
        f"resnet18.a1_in1k{path.suffix}, or give a folder with {_WEIGHTS} and timm's {_CONFIG}."
    )


def _published(name: str) -> tuple[str | None, str, str]:
    """Return the repository, file name and address of the weights that timm lists."""
    try:
        listed = timm.get_pretrained_cfg(name)
    except RuntimeError:
        listed = None
    if listed and listed.hf_hub_id:
        file = listed.hf_hub_filename or _WEIGHTS
        return listed.hf_hub_id, file, _address(listed.hf_hub_id, file)
    if listed and listed.url:
        return None, Path(str(listed.url)).name, str(listed.url)
    raise _unknown(name)


def _on_hub(repository: str) -> tuple[str, Path | None, str]:
    owner, _, name = repository.partition("/")
    if owner == "timm" and timm.is_model(name):
        return _locate(name)
    weights = _cached(repository, _WEIGHTS)
    is_cached = weights and weights.with_name(_CONFIG).is_file()
    advice = (
        f"If this machine is offline, put {_address(repository, _WEIGHTS)} and the {_CONFIG} "
        "beside it in a folder, and give that folder as model.name."
    )
    return (
        f"local-dir:{weights.parent}" if weights and is_cached else f"hf-hub:{repository}",
        None,
        advice,
    )


def _on_this_machine(saved: str, repository: str | None, file: str) -> Path | None:
    """The hub's client would ask the hub even for what it has, and wait when offline."""
    own = (folder / saved for folder in data_folders() if (folder / saved).is_file())
    return next(own, None) or (_cached(repository, file) if repository else None)


def _cached(repository: str, file: str) -> Path | None:
    try:
        found = try_to_load_from_cache(repository, file)
    except ValueError:  # no repository can have that name, as the download will say
        return None
    return Path(found) if isinstance(found, str) else None


def _address(repository: str, file: str) -> str:
    return f"https://huggingface.co/{repository}/resolve/main/{file}"


def _advice(address: str, saved: str) -> str:
    return f"Download {address} on any machine, and save it here as {data_folders()[0] / saved}."


def _unknown(name: str) -> ConfigError:
    hint = suggest(name, timm.list_pretrained())
    if not hint.startswith("Did you mean"):
        hint = "Its names are listed at https://huggingface.co/timm."
    return ConfigError(f"timm has no pretrained network {name}. {hint}")
