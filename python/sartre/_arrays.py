"""The caller's arrays as the library wants them: packed float32, with three axes."""

import operator
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sartre._library import Shape

Floats = NDArray[np.float32]
MAX_DIMENSION = 1_000_000


def packed(values: ArrayLike, name: str, dtype: type = np.float32) -> Floats:
    """Copies only if it must. Masked values become NaN, which leaves a ray out."""
    array = np.asanyarray(values)
    if array.dtype.kind not in "buif":
        raise TypeError(f"{name} must be an array of real numbers, not of {array.dtype}")
    if isinstance(array, np.ma.MaskedArray):
        array = np.ma.filled(array.astype(dtype), np.nan)
    return np.require(array, dtype, ["C", "A", "E"])


def shape_of(shape: Sequence[int], name: str, flat_axis: int) -> Shape:
    """A shape with two axes gets a third, of length 1, at `flat_axis`."""
    sizes = [operator.index(size) for size in shape]
    if len(sizes) not in (2, 3) or not all(1 <= size <= MAX_DIMENSION for size in sizes):
        raise ValueError(
            f"{name} must have 2 or 3 axes of 1 to {MAX_DIMENSION}, not the shape {tuple(sizes)}"
        )
    if len(sizes) == 2:
        sizes.insert(flat_axis, 1)
    return Shape(*reversed(sizes))


def expect_shape(got: Sequence[int], wanted: Sequence[int], name: str) -> None:
    if tuple(got) != tuple(wanted):
        raise ValueError(f"the shape of {name} is {tuple(got)}, but must be {tuple(wanted)}")
