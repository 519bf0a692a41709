import nturl2path
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import PureWindowsPath
from urllib.parse import urlparse

from mlflow.utils.uri import is_local_uri
from sqlalchemy import make_url

from labrun.tracking import database, writing
from labrun.tracking.store import Store


def test_jobs_may_log_a_new_data_set_at_the_same_moment(project):
    store, together = Store.current(), threading.Barrier(4, timeout=30)
    experiment_id = store.experiment_id("same data")
    run_ids = [project.client.create_run(experiment_id).info.run_id for _ in range(4)]

    def log(run_id):
        for number in range(5):
            together.wait()
            writing.log_dataset(store, run_id, "table", "t.csv", f"{number}" * 64)
        writing.end(store, run_id, "FINISHED", {})

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(log, run_ids))
    assert [len(run.inputs.dataset_inputs) for run in project.runs("same data")] == [5] * 4


def test_a_store_on_a_windows_network_drive_has_local_addresses():
    file = PureWindowsPath(r"\\server\share\my runs\mlruns\mlflow.db")
    root = database.artifact_root(file)
    assert is_local_uri(root)
    assert (
        PureWindowsPath(nturl2path.url2pathname(urlparse(root).path)) == file.parent / "artifacts"
    )
    assert PureWindowsPath(make_url(database.uri(file)).database) == file
