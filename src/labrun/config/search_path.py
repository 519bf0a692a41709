"""Adds the user's `conf` and the recipes to Hydra's search path, and labrun's resolvers."""

import sys
from pathlib import Path

from hydra.core.config_search_path import ConfigSearchPath, SearchPathQuery
from hydra.core.object_type import ObjectType
from hydra.core.plugins import Plugins
from hydra.plugins.config_source import ConfigResult, ConfigSource
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import DictConfig, OmegaConf

from labrun.config import catalog


def register() -> None:
    Plugins.instance().register(ProjectSource)
    Plugins.instance().register(ProjectSearchPath)
    OmegaConf.register_new_resolver("labrun.mode", _mode, replace=True)
    OmegaConf.register_new_resolver("labrun.subdir", _subdir, replace=True)
    OmegaConf.register_new_resolver("labrun.options", _options, replace=True)
    # The user's own tasks and models are imported from the folder that they run in.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))


class ProjectSearchPath(SearchPathPlugin):
    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        main = (Path(entry.path) for entry in search_path.get_path() if entry.provider == "main")
        if catalog.CONF in map(Path.resolve, main):  # other Hydra applications are left alone
            search_path.prepend("project", f"labrun://{Path.cwd()}", SearchPathQuery("main"))


class ProjectSource(ConfigSource):
    """Serves a folder's `conf`, and its `experiments` and labrun's as the group `experiment`."""

    @staticmethod
    def scheme() -> str:
        return "labrun"

    def available(self) -> bool:
        return True

    def load_config(self, config_path: str) -> ConfigResult:
        file = self._files(config_path)[0]
        config = OmegaConf.create(catalog.read(file))
        header = self._get_header_dict(file.read_text(encoding="utf-8-sig"))
        if config_path.startswith(f"{catalog.RECIPES}/"):
            header["package"] = header["package"] or "_global_"
        return ConfigResult(self.provider, self.full_path(), config, header)

    def is_group(self, config_path: str) -> bool:
        return any(place.is_dir() for place in self._places(config_path))

    def is_config(self, config_path: str) -> bool:
        return bool(self._files(config_path))

    def _files(self, config_path: str) -> list[Path]:
        name = config_path.removesuffix(".yaml")
        if name == "config":  # the folder's own config.yaml belongs to another application
            return []
        endings = (".yaml", ".yml")
        files = (Path(f"{place}{end}") for place in self._places(name) for end in endings)
        return [file for file in files if file.is_file()]

    def _places(self, config_path: str) -> list[Path]:
        group, _, rest = config_path.partition("/")
        own = Path(self.path, "conf", config_path)
        if group != catalog.RECIPES:
            return [own]
        return [Path(self.path, "experiments", rest), own, catalog.ROOT / "experiments" / rest]

    def list(self, config_path: str, results_filter: ObjectType | None) -> list[str]:
        names = {entry.name for place in self._places(config_path) for entry in place.glob("*")}
        found = []  # type: ignore[var-annotated]
        for name in names if config_path else {*names, catalog.RECIPES}:
            path = f"{config_path}/{name}".lstrip("/").removesuffix(".yml")
            self._list_add_result(found, path, name, results_filter)
        return sorted(set(found))


def _mode(*, _root_: DictConfig) -> str | None:
    keys = ("sweep.jobs", "sweep.table", "tune")
    return "MULTIRUN" if any(OmegaConf.select(_root_, key) for key in keys) else None


def _subdir(*, _root_: DictConfig) -> str:
    return "." if _root_.hydra.sweep.dir == "." else str(_root_.hydra.job.num)


def _options() -> str:
    return catalog.options_text().replace("$", "$$")  # Hydra's help is a string.Template
