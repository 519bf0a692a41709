import torch
from hypothesis import given
from hypothesis import strategies as st

from labrun.models.networks.winograd import WinogradConv2d


@given(st.integers(16, 30), st.integers(5, 12))
def test_outputs_and_gradients_equal_the_direct_convolutions(height, width):
    torch.manual_seed(height * width)
    layer = WinogradConv2d(16, 3, 5)
    maps = torch.randn(16, 16, height, width, requires_grad=True)
    slope = torch.randn(16, 3, height - 4, width - 4)
    outputs = layer(maps), torch.nn.Conv2d.forward(layer, maps)
    assert not torch.equal(*outputs)  # the fast path was taken
    ours, direct = (
        (out, *torch.autograd.grad(out, (maps, layer.weight, layer.bias), slope)) for out in outputs
    )
    for mine, expected in zip(ours, direct, strict=True):
        assert (mine - expected).abs().max() < 5e-5 * expected.abs().max()
