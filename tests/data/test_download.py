import functools
import hashlib
import http.server
import threading

import pytest

from labrun.data.download import fetch
from labrun.errors import DataError
from tests.support import free_port

CONTENT = b"a,b\n1,2\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture(autouse=True)
def empty_cache(fresh_project, monkeypatch):
    monkeypatch.delenv("LABRUN_DATA", raising=False)
    monkeypatch.setenv("LABRUN_CACHE", str(fresh_project.folder / "cache"))


@pytest.fixture
def url(tmp_path):
    (tmp_path / "served.csv").write_bytes(CONTENT)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/served.csv"
        server.shutdown()


def test_a_download_is_kept_and_a_damaged_one_replaced(url, tmp_path):
    fetch("t.csv", url, SHA256).write_bytes(b"damaged")
    assert fetch("t.csv", url, SHA256).read_bytes() == CONTENT
    (tmp_path / "served.csv").unlink()
    assert fetch("t.csv", url, SHA256).read_bytes() == CONTENT


def test_a_wrong_download_is_refused_and_not_kept(url, tmp_path):
    with pytest.raises(DataError, match="checksum"):
        fetch("t.csv", url, "0" * 64)
    assert not list((tmp_path / "cache").rglob("t.csv"))


def test_offline_the_error_names_file_address_and_folder(tmp_path):
    address = f"http://127.0.0.1:{free_port()}/t.csv"
    with pytest.raises(DataError) as raised:
        fetch("t.csv", address, SHA256)
    assert all(part in str(raised.value) for part in ("t.csv", address, str(tmp_path / "data")))


def test_the_named_folder_comes_before_data(fresh_project, monkeypatch):
    local = fresh_project.write("data/t.csv", CONTENT.decode())
    assert fetch("t.csv", "unused", SHA256) == local
    named = fresh_project.write("mine/t.csv", CONTENT.decode())
    monkeypatch.setenv("LABRUN_DATA", "mine")
    assert fetch("t.csv", "unused", SHA256).resolve() == named


def test_an_edited_copy_is_refused_and_left_alone(fresh_project):
    edited = fresh_project.write("data/t.csv", "edited")
    with pytest.raises(DataError, match="differs from the published"):
        fetch("t.csv", "unused", SHA256)
    assert edited.read_text() == "edited"
