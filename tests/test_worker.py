import os

import pytest

from labrun.errors import ConfigError
from labrun.schema import locate
from labrun.worker import Worker, WorkerDied


def test_answers_errors_and_death():
    worker = Worker({"GREETING": "hello"})
    assert worker.call(print, "noise") is None
    assert worker.call(os.getenv, "GREETING") == "hello"
    with pytest.raises(ConfigError, match="Cannot import"):
        worker.call(locate, "no.such.thing")
    with pytest.raises(RuntimeError, match="ValueError"):
        worker.call(int, "x")
    with pytest.raises(WorkerDied, match="status 3"):
        worker.call(os._exit, 3)
    assert not worker.alive
