#!/usr/bin/env python3
"""Time ASTRA on the jobs of `sartre bench`, in seconds an iteration, without set-up.

Needs astra-toolbox 2.5 or later. All jobs but cpu-sirt need an NVIDIA GPU, and those that
loop over subsets (all but the SIRT jobs) also need PyTorch.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

try:
    import astra
    import numpy as np
    from numpy.typing import NDArray
except ImportError as error:
    sys.exit(f"ASTRA is missing or does not load ({error}). Try: pip install astra-toolbox")

SUBSETS = 30
SART_STRIDE = 10  # SART is timed on every tenth view, and the time multiplied by ten.
CPU_SLICES = 32


@dataclass(frozen=True)
class Job:
    method: Literal["os-sart", "sart", "sirt", "cpu-sirt"]
    beam: Literal["cone", "parallel"]
    size: int  # Voxels along an edge of the volume, and pixels along an edge of the detector.
    views: int
    repeats: int  # The median of this many timings is reported.

    def angles(self) -> NDArray[np.float64]:
        arc = 2 * np.pi if self.beam == "cone" else np.pi
        return np.linspace(0, arc, self.views, endpoint=False, dtype=np.float64)

    def geometry(self, angles: NDArray[np.float64]) -> object:
        n = self.size
        if self.beam == "cone":
            # ASTRA takes source to axis and axis to detector: SOD 3N, SDD 6N.
            return astra.create_proj_geom("cone", 2.0, 2.0, n, n, angles, 3 * n, 3 * n)
        return astra.create_proj_geom("parallel3d", 1.0, 1.0, n, n, angles)


JOBS = {
    "cone-512": Job("os-sart", "cone", 512, 720, repeats=3),
    "cone-1024": Job("os-sart", "cone", 1024, 1440, repeats=1),
    "cone-512-sart": Job("sart", "cone", 512, 720, repeats=3),
    "cone-512-sirt": Job("sirt", "cone", 512, 720, repeats=3),
    "parallel-512": Job("os-sart", "parallel", 512, 720, repeats=3),
    "parallel-1024": Job("os-sart", "parallel", 1024, 1440, repeats=1),
    "cpu-sirt": Job("cpu-sirt", "parallel", 256, 180, repeats=1),
}


def phantom(size: int, dimensions: int) -> NDArray[np.float32]:
    """A centred square or cube, half as wide as the grid."""
    volume = np.zeros((size,) * dimensions, np.float32)
    volume[(slice(size // 4, 3 * size // 4),) * dimensions] = 1
    return volume


def timed(action: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def time_subsets(job: Job, subsets: list[NDArray[np.float64]]) -> float:
    """One SART pass over subsets of angles. ASTRA has no 3D SART, so loop over its projectors."""
    import torch

    project, backproject = astra.projector3d.direct_FP, astra.projector3d.direct_BP
    n = job.size
    grid = astra.create_vol_geom(n, n, n)
    truth = torch.from_numpy(phantom(n, 3)).cuda()
    volume, update, column_sums = (torch.zeros_like(truth) for _ in range(3))
    residual = truth.new_zeros((n, len(subsets[0]), n))

    # Voxel weights for every subset would not fit (120 GiB at 1024), so all subsets share the
    # smallest. That converges, and an update moves the same bytes. Set-up is also the warm-up.
    steps = []
    for angles in subsets:
        projector = astra.create_projector("cuda3d", job.geometry(angles), grid)
        measured = project(projector, truth, out=torch.zeros_like(residual))
        row_sums = project(projector, update.fill_(1), out=torch.zeros_like(residual))
        backproject(projector, residual.fill_(1), out=update)
        torch.maximum(column_sums, update, out=column_sums)
        steps.append((projector, measured, torch.where(row_sums > 1e-6, 1 / row_sums, 0)))
    voxel_weights = torch.where(column_sums > 1e-6, 1 / column_sums, 0)

    def iterate() -> None:
        for projector, measured, ray_weights in steps:
            project(projector, volume, out=residual)
            torch.sub(measured, residual, out=residual).mul_(ray_weights)
            backproject(projector, residual, out=update)
            volume.addcmul_(update, voxel_weights)
        torch.cuda.synchronize()

    torch.cuda.synchronize()
    seconds = statistics.median(timed(iterate) for _ in range(job.repeats))
    if not torch.dist(volume, truth) < 0.5 * truth.norm():
        raise RuntimeError("ASTRA's volume did not approach the phantom, so its time is void")
    return seconds


def time_algorithm(config: dict[str, Any], repeats: int) -> float:
    """One iteration, from the difference of two runs, in which weights and copies cancel."""
    extra = 4

    def run(iterations: int) -> float:
        algorithm = astra.algorithm.create(config)
        seconds = timed(astra.algorithm.run, algorithm, iterations)
        astra.algorithm.delete(algorithm)
        return seconds

    run(1)  # Costs that only a first run pays would not cancel.
    return statistics.median((run(1 + extra) - run(1)) / extra for _ in range(repeats))


def time_gpu_sirt(job: Job) -> float:
    grid = astra.create_vol_geom(job.size, job.size, job.size)
    data, _ = astra.create_sino3d_gpu(phantom(job.size, 3), job.geometry(job.angles()), grid)
    config = {
        "type": "SIRT3D_CUDA",
        "ProjectionDataId": data,
        "ReconstructionDataId": astra.data3d.create("-vol", grid, 0),
    }
    return time_algorithm(config, job.repeats)


def time_cpu_sirt(job: Job) -> float:
    """ASTRA's CPU code is two-dimensional and has one thread, so the slices take turns."""
    grid = astra.create_vol_geom(job.size, job.size)
    geometry = astra.create_proj_geom("parallel", 1.0, job.size, job.angles())
    projector = astra.create_projector("linear", geometry, grid)
    data, _ = astra.create_sino(phantom(job.size, 2), projector)
    config = {"type": "SIRT", "ProjectorId": projector, "ProjectionDataId": data}
    slices = [astra.data2d.create("-vol", grid, 0) for _ in range(CPU_SLICES)]
    return sum(time_algorithm(config | {"ReconstructionDataId": s}, job.repeats) for s in slices)


def time_astra(job: Job) -> float:
    angles = job.angles()
    try:
        match job.method:
            case "os-sart":
                return time_subsets(job, [angles[first::SUBSETS] for first in range(SUBSETS)])
            case "sart":
                views = [angles[view : view + 1] for view in range(0, job.views, SART_STRIDE)]
                return SART_STRIDE * time_subsets(job, views)
            case "sirt":
                return time_gpu_sirt(job)
            case "cpu-sirt":
                return time_cpu_sirt(job)
    finally:
        # Leave the memory to Sartre and to the next job.
        for store in (astra.data2d, astra.data3d, astra.projector, astra.projector3d):
            store.clear()
        if "torch" in sys.modules:
            sys.modules["torch"].cuda.empty_cache()


def time_sartre(program: str, name: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        command = [program, "bench", name, "--report", str(report)]
        try:
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        except (OSError, subprocess.CalledProcessError) as error:
            raise RuntimeError(f"Sartre failed: {error}") from error
        try:
            jobs = json.loads(report.read_text())["jobs"]
            seconds = float({job["name"]: job["seconds"] for job in jobs}[name])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise RuntimeError(f"Sartre reported no time for this job: {error!r}") from error
    if not 0 < seconds < math.inf:
        raise RuntimeError(f"Sartre reported {seconds} seconds")
    return seconds


def missing(job: Job) -> str | None:
    """What this machine lacks for the job, if anything."""
    if job.method == "cpu-sirt":
        return None
    if not astra.use_cuda():
        return "ASTRA finds no CUDA GPU"
    if job.method == "sirt":
        return None
    if not hasattr(astra.projector3d, "direct_FP"):
        return f"ASTRA {astra.__version__} has no direct_FP; use 2.5 or later"
    if find_spec("torch") is None:
        return "PyTorch is not installed"
    import torch

    return None if torch.cuda.is_available() else "PyTorch finds no CUDA GPU"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    known = ", ".join(JOBS)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"{known}; default all that can run")
    parser.add_argument("--sartre", metavar="PATH", help="also time `PATH bench JOB` and compare")
    options = parser.parse_args()
    for name in options.jobs:
        if name not in JOBS:
            parser.error(f"unknown job '{name}'; the jobs are {known}")

    device = astra.get_gpu_info() if astra.use_cuda() else "no GPU"
    print(f"ASTRA {astra.__version__}, {device}; seconds an iteration", file=sys.stderr)
    failed = False
    for name in options.jobs or JOBS:
        if reason := missing(JOBS[name]):
            print(f"{name}: skipped: {reason}", file=sys.stderr)
            failed |= name in options.jobs
            continue
        line = ""
        try:
            seconds = time_astra(JOBS[name])
            line = f"{name:<14} ASTRA {seconds:7.3f} s"
            if options.sartre is not None:
                ours = time_sartre(options.sartre, name)
                line += f"   Sartre {ours:7.3f} s   ASTRA/Sartre {seconds / ours:5.2f}"
        except (RuntimeError, MemoryError, astra.log.AstraError) as error:
            print(f"{name}: {error}", file=sys.stderr)
            failed = True
        if line:
            print(line, flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
