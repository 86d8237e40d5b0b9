import copy

import numpy as np
import pytest
import torch

import sartre
from sartre.torch import Projector


@pytest.fixture(scope="module")
def layer():
    return Projector(sartre.Operator((5, 6), (4, 7), kernels="portable"))


def test_gradients_agree_with_finite_differences(layer):
    """The steps may be long, since the map is linear. That keeps float32's rounding small."""
    torch.manual_seed(0)
    for function, shape in (layer, (2, 5, 6)), (layer.backproject, (4, 7)):
        x = torch.randn(shape, dtype=torch.float64, requires_grad=True)
        assert torch.autograd.gradcheck(function, x, eps=1, atol=1e-5)
    assert torch.autograd.gradgradcheck(layer.backproject, x, eps=1, atol=1e-5)


def test_leading_axes_are_a_batch_and_the_type_is_kept(layer):
    x = torch.rand(6, 5, 3, 2).permute(3, 2, 1, 0)
    y = copy.deepcopy(layer)(x)
    assert y.shape == (2, 3, 4, 7)
    np.testing.assert_array_equal(y[1, 2], layer.operator.project(x[1, 2].numpy()))
    assert layer(x.bfloat16()).dtype == torch.bfloat16
    with pytest.raises(ValueError, match=r"\(3, 6, 5\), but must be \(3, 5, 6\)"):
        layer(torch.rand(3, 6, 5))


def test_a_gradient_that_overflowed_stays_not_finite(layer):
    x = torch.ones(5, 6, requires_grad=True)
    (layer(x) * torch.inf).sum().backward()
    assert x.grad.isnan().all()
