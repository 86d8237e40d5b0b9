#!/usr/bin/env python3
"""Time the installed Python package's operator on the standard cone, in seconds a call.

Each time is the median of five calls, after one that warms up. With PyTorch and a CUDA GPU, tensors
on that GPU are timed too.
"""

import statistics
import time
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec

import numpy as np

import sartre


def seconds(call: Callable[[], object]) -> float:
    times = []
    for _ in range(6):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def time_direction(operator: sartre.Operator, name: str, shape: tuple[int, ...]) -> None:
    given = np.random.default_rng(1).random(shape, np.float32)
    on_arrays = getattr(operator, name)
    print(f"  {name}, NumPy: {seconds(lambda: on_arrays(given)):.4f}")
    if not find_spec("torch") or not (torch := import_module("torch")).cuda.is_available():
        return
    on_tensors = getattr(import_module("sartre.torch"), name)
    tensor = torch.from_numpy(given).cuda()
    np.testing.assert_array_equal(on_tensors(operator, tensor).cpu(), on_arrays(given))
    taken = seconds(lambda: (on_tensors(operator, tensor), torch.cuda.synchronize()))
    print(f"  {name}, CUDA tensors: {taken:.4f}")


def time_cone(size: int, views: int) -> None:
    print(f"{size} voxels wide, {views} views")
    shapes = (size, size, size), (views, size, size)
    with sartre.Operator(*shapes, beam="cone", sod=3 * size, sdd=6 * size, pixel=2) as operator:
        time_direction(operator, "project", operator.volume_shape)
        time_direction(operator, "backproject", operator.scan_shape)


if __name__ == "__main__":
    time_cone(512, 720)
    time_cone(256, 360)
