"""`labrun ui`."""

import argparse
import tempfile
import time
import webbrowser
from collections.abc import Sequence

from labrun.errors import SetupError, TrackingError
from labrun.sweeps import compare
from labrun.tracking import reading, tags, ui
from labrun.tracking.store import Store
from labrun.tracking.writing import end_abandoned

_RUNS_VIEWED = 300
_MOST_SETTINGS = 8


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="labrun ui", description="Browse the runs in MLflow.")
    parser.add_argument("--port", type=int, default=5000)
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    options = parser.parse_args(arguments)

    store = Store.current()
    if store.uri.startswith(("http://", "https://")):
        _announce(f"Your runs are on the MLflow server at {store}", str(store), options.no_browser)
        return 0
    end_abandoned(store)
    page, port = _first_page(store), ui.free_port(options.port)
    with tempfile.TemporaryFile() as log, ui.start_server(store, port, log) as server:
        try:
            while server.poll() is None and not ui.is_listening(port):
                time.sleep(0.2)
            if server.poll() is None:
                address = f"http://{ui.LOOPBACK}:{port}{page}"
                taken = f"Port {options.port} is taken. " if options.port not in (port, 0) else ""
                message = f"{taken}The runs in {store} are at {address} (Ctrl-C stops the server)"
                _announce(message, address, options.no_browser)
            server.wait()
        except KeyboardInterrupt:
            return 0
        finally:
            server.terminate()
        log.seek(0)
        last_lines = log.read().decode(errors="replace").splitlines()[-3:]
    raise SetupError(f"The MLflow server stopped. {' '.join(last_lines)}")


def _first_page(store: Store) -> str:
    """Show the newest run's experiment, with its main metrics and the settings that vary."""
    if not (newest := reading.search(store, limit=1)):
        raise TrackingError(f"There are no runs in {store}. Go to the folder where you ran them.")
    runs = reading.search(store, experiment_id=newest[0].experiment_id, limit=_RUNS_VIEWED)
    jobs = [run for run in runs if tags.SWEEP_KEY not in run.tags] or runs
    return ui.page_with_view(
        store,
        newest[0].experiment_id,
        [run.name for run in runs],
        compare.headline_metrics(sorted({key for run in jobs for key in run.metrics})),
        compare.varied([run.params for run in jobs], every_group=True)[:_MOST_SETTINGS],
    )


def _announce(message: str, address: str, no_browser: bool) -> None:
    print(message, flush=True)
    if not no_browser:
        webbrowser.open(address)
