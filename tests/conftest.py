import contextlib
import os
import shutil
import signal
import tempfile

import pytest
from hypothesis import settings

import labrun
from labrun.data.cache import cache_folder
from labrun.data.download import data_folders
from tests.support import Project, unavailable

COURSE_FOLDERS = [*data_folders(), cache_folder() / "data"]
_cache = tempfile.TemporaryDirectory()

os.environ.update(LABRUN_CACHE=_cache.name)
# Tests run side by side, where threads that spin as they wait would starve each other.
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
for variable in ("MLFLOW_TRACKING_URI", "MLFLOW_EXPERIMENT_NAME"):
    os.environ.pop(variable, None)

# A shell starts a background job with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def course_folder():
    for folder in COURSE_FOLDERS:
        if (folder / "Supercon_data_clean.xlsx").exists():
            return folder
    return unavailable("the course data is absent: point LABRUN_DATA at it")


@pytest.fixture
def course_data(course_folder, monkeypatch):
    monkeypatch.setenv("LABRUN_DATA", str(course_folder))
    return course_folder


@pytest.fixture(scope="session")
def shared_project(tmp_path_factory):
    """One folder and store for most tests, since opening a fresh one takes seconds."""
    return Project(tmp_path_factory.mktemp("projét with spaces"))


@pytest.fixture
def project(shared_project, monkeypatch):
    monkeypatch.chdir(shared_project.folder)
    return shared_project


@pytest.fixture
def fresh_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


@pytest.fixture(scope="session")
def searched(shared_project):
    """A small finished run that has every kind of artifact."""
    return shared_project.run(
        "task=sl", "dataset=enthalpies", "dataset.n_rows=200", "model.n_estimators=10",
        "sl.goal=min", "sl.pool_size=40", "sl.n_start=20", "seed=3",
    )  # fmt: skip


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        unavailable("there is no chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 1500, "height": 900})
        browser.close()


@pytest.fixture(scope="session")
def grid(shared_project):
    """A finished sweep of eight jobs."""
    with contextlib.chdir(shared_project.folder):
        return labrun.sweep(
            "dataset=enthalpies", "dataset.n_rows=60,90", "model.n_estimators=2,4", "seed=1,2",
            "tracking.experiment=grid",
        )  # fmt: skip
