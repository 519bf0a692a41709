import threading
from concurrent.futures import ThreadPoolExecutor

from labrun.tracking import writing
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
