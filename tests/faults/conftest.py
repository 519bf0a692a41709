import subprocess

import pytest

from tests.support import Project, unavailable


@pytest.fixture
def disk(tmp_path):
    """A project on a file system of its own, and a function that mounts it with other options."""
    folder = tmp_path / "disk"
    folder.mkdir()
    try:
        subprocess.run(["mount", "-t", "tmpfs", "none", folder], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        unavailable("mounting a small file system needs root on Linux")

    def remount(options):
        subprocess.run(["mount", "-o", f"remount,{options}", folder], check=True)

    yield Project(folder), remount
    subprocess.run(["umount", "--lazy", folder], check=True)
