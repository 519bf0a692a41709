import json
from urllib.request import urlopen

import psutil

from tests.support import free_port


def test_the_ui_serves_this_store_on_loopback_only(project, searched):
    port = free_port()
    server = project.start("ui", "--port", str(port), "--no-browser")
    try:
        assert f"http://127.0.0.1:{port}" in server.stdout.readline()
        with urlopen(
            f"http://127.0.0.1:{port}/api/2.0/mlflow/runs/get?run_id={searched.run_id}"
        ) as reply:
            assert json.load(reply)["run"]["info"]["run_name"] == searched.name
        family = psutil.Process(server.pid).children(recursive=True)
        listening = {
            c.laddr.ip for p in family for c in p.net_connections() if c.status == "LISTEN"
        }
        assert listening == {"127.0.0.1"}
    finally:
        server.terminate()
        server.communicate(timeout=30)
    assert not psutil.wait_procs(family, timeout=15)[1]


def test_a_folder_without_runs_says_so(fresh_project):
    done = fresh_project.command("ui")
    assert done.returncode == 1 and "There are no runs" in done.stderr
