"""An operator as a differentiable step in PyTorch.

Tensors may have any leading axes, which form a batch, and may be on any device. A result has the
device and the floating-point type of its input, but is computed as by the operator itself.
"""

import math
from typing import Any

import torch

from sartre._arrays import expect_shape
from sartre._operator import Operator

__all__ = ["Projector", "backproject", "project"]


def apply_to_batch(operator: Operator, backwards: bool, tensor: torch.Tensor) -> torch.Tensor:
    shapes = operator.volume_shape, operator.scan_shape
    given, wanted = reversed(shapes) if backwards else shapes
    if tensor.is_complex():
        raise TypeError(f"the tensor must be real, not {tensor.dtype}")
    batch = tuple(tensor.shape[: -len(given)])
    expect_shape(tensor.shape, batch + given, "the projections" if backwards else "the volume")
    # Pinned memory makes the copies from and to a GPU several times as fast.
    inputs = tensor.detach()
    if tensor.device.type != "cpu" or tensor.dtype != torch.float32:
        inputs = torch.empty(tensor.shape, dtype=torch.float32, pin_memory=tensor.is_cuda)
        inputs.copy_(tensor.detach())
    results = torch.empty(batch + wanted, dtype=torch.float32, pin_memory=tensor.is_cuda)
    function = operator.backproject if backwards else operator.project
    for one, result in zip(inputs.reshape(-1, *given), results.view(-1, *wanted), strict=True):
        function(one.numpy(), out=result.numpy())
    return results.to(tensor.device, tensor.dtype if tensor.is_floating_point() else torch.float32)


class Linear(torch.autograd.Function):
    """The gradient of either direction is the other one, so it can be differentiated again."""

    @staticmethod
    def forward(
        context: Any,  # noqa: ANN401
        tensor: torch.Tensor,
        operator: Operator,
        backwards: bool,
    ) -> torch.Tensor:
        context.operator, context.backwards, context.shape = operator, backwards, tensor.shape
        return apply_to_batch(operator, backwards, tensor)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> Any:  # noqa: ANN401
        if not torch.isfinite(gradients[0]).all():  # mixed precision looks for that in the result
            return gradients[0].new_full(context.shape, math.nan), None, None
        other = project if context.backwards else backproject
        return other(context.operator, gradients[0]), None, None


def project(operator: Operator, volumes: torch.Tensor) -> torch.Tensor:
    """From (..., *volume_shape) to (..., *scan_shape)."""
    result: torch.Tensor = Linear.apply(volumes, operator, False)
    return result


def backproject(operator: Operator, projections: torch.Tensor) -> torch.Tensor:
    """The transpose of `project`."""
    result: torch.Tensor = Linear.apply(projections, operator, True)
    return result


class Projector(torch.nn.Module):
    """A layer that projects, and has no parameters."""

    def __init__(self, operator: Operator) -> None:
        super().__init__()
        self.operator = operator

    def forward(self, volumes: torch.Tensor) -> torch.Tensor:
        return project(self.operator, volumes)

    def backproject(self, projections: torch.Tensor) -> torch.Tensor:
        return backproject(self.operator, projections)
