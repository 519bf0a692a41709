import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from labrun.models import neuron
from tests.support import result_of

F_AFTER_TRAINING = [
    0.605993, 0.244419, 0.959490, 0.044296, 0.717287,
    0.462271, 0.474439, 0.523861, 0.388435, 0.345268,
]  # fmt: skip


def to_six_decimals(expected):
    return pytest.approx(expected, abs=5e-7, rel=0)


def test_the_notebooks_figures(project):
    run = project.run("task=neuron")
    first = run.tables["trace"].iloc[0]
    assert first[["f", "w_a", "w_b", "w_c", "f_after"]].tolist() == to_six_decimals(
        [0.377541, 0.073140, 0.043884, 0.926860, 0.398027]
    )
    assert run.tables["predictions"].f.tolist() == to_six_decimals(F_AFTER_TRAINING)
    stored = project.client.get_run(run.run_id).data.metrics
    assert [stored[f"weights/{name}"] for name in "abc"] == to_six_decimals(
        [4.887006, -2.908520, 2.280892]
    )
    assert stored["test/accuracy"] == 0.8
    losses = project.client.get_metric_history(run.run_id, "train/loss")
    assert sorted(point.step for point in losses) == list(range(1, 101))
    assert (project.artifacts(run.run_id) / "boundary.png").exists()


def test_rate_weights_and_data_are_config():
    result = result_of(
        "task=neuron",
        "train.lr=2",
        "train.epochs=1",
        "model.weights=[0,0,0]",
        "dataset.train=[[1,0,1]]",
    )
    assert result.tables["trace.csv"][["w_a", "w_b", "w_c"]].to_numpy().tolist() == [
        [0.25, 0, -0.125]
    ]


TRIPLES = st.lists(st.floats(-5, 5), min_size=3, max_size=3)


@given(TRIPLES, TRIPLES, st.sampled_from([0, 1]))
def test_the_gradient_equals_autograds(weights, inputs, target):
    w = torch.tensor(weights, dtype=torch.float64, requires_grad=True)
    ((target - torch.sigmoid(w @ torch.tensor(inputs, dtype=torch.float64))) ** 2 / 2).backward()
    assert neuron.gradient(weights, inputs, target) == pytest.approx(w.grad.tolist(), abs=1e-12)
