"""Timing functions and commands."""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
TRAIN = [sys.executable, str(ROOT / "train.py")]
LABRUN = [sys.executable, "-c", "from labrun.cli import main; main()"]


@dataclass
class Comparison:
    what: str
    peer: str
    peer_seconds: float
    seconds: float
    remark: str = ""

    def __str__(self):
        return (
            f"| {self.what} | {self.peer} | {self.peer_seconds:.3g} s | {self.seconds:.3g} s "
            f"| {self.peer_seconds / self.seconds:.3g}x | {self.remark} |"
        )


@dataclass
class Finished:
    seconds: float
    megabytes: float
    output: str


def median_seconds(function, repeats):
    def once():
        started = time.perf_counter()
        function()
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(repeats))


@contextlib.contextmanager
def empty_folder():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def run_command(command, folder=None, status=0, until=None, **environment):
    """Time a command from start to exit, with no cached results and by default no store.

    Memory is the peak of the resident sizes of all its processes together. A server is timed
    `until` that function returns true.
    """
    with empty_folder() as scratch, (scratch / "output").open("w+") as output:
        settings = {**os.environ, "LABRUN_CACHE": str(scratch / "cache"), **environment}
        settings.pop("MLFLOW_TRACKING_URI", None)
        started, peak, family = time.perf_counter(), 0, []
        process = psutil.Popen(
            command, cwd=folder or scratch, env=settings, stdout=output, stderr=subprocess.STDOUT
        )
        with ThreadPoolExecutor(1) as waiter:
            ended = waiter.submit(os.waitpid, process.pid, 0)
            while not wait([ended], 0.1).done and not (until and until()):
                with contextlib.suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(member.memory_info().rss for member in family))
            seconds = time.perf_counter() - started
            failed = ended.done() and os.waitstatus_to_exitcode(ended.result()[1]) != status
            for member in family if until else []:
                with contextlib.suppress(psutil.Error):
                    member.kill()
        output.seek(0)
        text = output.read()
    if failed:
        raise RuntimeError(f"{command} failed:\n{text}")
    return Finished(seconds, peak / 1e6, text)


def median_run(command, repeats=3, **options):
    runs = sorted(
        (run_command(command, **options) for _ in range(repeats)), key=lambda r: r.seconds
    )
    return runs[len(runs) // 2]


def script(name, *arguments):
    return [sys.executable, str(ROOT / "benchmarks" / "peers" / name), *map(str, arguments)]
