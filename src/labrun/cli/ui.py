"""`labrun ui`."""

import argparse
import socket
import subprocess
import time
import webbrowser
from collections.abc import Sequence

from labrun.interrupts import interruptible
from labrun.tracking.store import Store
from labrun.tracking.ui import LOOPBACK, first_page, start_server
from labrun.tracking.writing import end_abandoned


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
    page = first_page(store)
    server = start_server(store, options.port)
    try:
        with interruptible():
            if _comes_up(server, options.port):
                address = f"http://{LOOPBACK}:{options.port}{page}"
                message = f"The runs in {store} are at {address} (Ctrl-C stops the server)"
                _announce(message, address, options.no_browser)
            return server.wait()
    except KeyboardInterrupt:
        return 0
    finally:
        server.terminate()
        server.wait()


def _comes_up(server: subprocess.Popen[bytes], port: int) -> bool:
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex((LOOPBACK, port)) == 0:
                return True
        time.sleep(0.2)
    return False


def _announce(message: str, address: str, no_browser: bool) -> None:
    print(message, flush=True)
    if not no_browser:
        webbrowser.open(address)
