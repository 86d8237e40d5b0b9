#!/usr/bin/env python3
"""Judge a method on the real scans of docs/testing.md, by views that it has not seen.

Every eighth view is left out, the rest are reconstructed, and the volume is projected onto those
that were left out. The relative error of that prediction is printed for each choice of views. With
--against, the exit status is 1 if the mean error on any scan is larger than that program's.
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt
import tifffile

Rays = npt.NDArray[np.float32]


@dataclass
class Scan:
    geometry: str
    grid: str = ""


SCANS = {
    "discs": Scan("--beam fan --sod 410.66 --sdd 553.74 --pixel 0.2 --center 279.4"),
    "tooth": Scan("--center 295.75"),
    "rods": Scan("--center 244.9"),
    "fuse": Scan("--beam cone --sod 70 --sdd 112 --pixel 0.088 --center 76.2"),
    "dendrites": Scan("--center 627.75", "--size 1900 --voxel 1"),
}
JUDGED_ROWS = 40  # the outer rows of a cone also see what lies beyond the grid


def attenuation(folder: Path) -> Rays:
    """The scan's rays, by view, row and column."""
    if folder.name == "tooth":
        views, flats, darks = (
            tifffile.imread(folder / f"{name}.tif") for name in ("projections", "flats", "darks")
        )
        rays = -np.log((views - darks.mean(0)) / (flats.mean(0) - darks.mean(0)))
    elif folder.name == "fuse":
        rays = -np.log(tifffile.imread(folder / "projections.tif")[:, 96:160] / 16320)
    elif folder.name == "rods":
        counts = tifffile.imread(folder / "sinogram.tif")[:, None]
        rays = -np.log(np.where(counts > 0, counts, np.nan) / np.median(counts[..., :30]))
    else:
        rays = tifffile.imread(folder / "sinogram.tif")[:, None]
    return np.asarray(rays, np.float32)


def prediction_error(reconstruct: str, project: str, folder: Path, first: int, every: int) -> float:
    rays, angles, scan = attenuation(folder), np.loadtxt(folder / "angles.txt"), SCANS[folder.name]
    views, rows, columns = rays.shape
    held = np.arange(views) % every == first
    with tempfile.TemporaryDirectory() as work:
        tifffile.imwrite(f"{work}/seen.tif", rays[~held], photometric="minisblack")
        np.savetxt(f"{work}/seen.txt", angles[~held])
        np.savetxt(f"{work}/held.txt", angles[held])
        for command in (
            f"{reconstruct} {work}/seen.tif --layout projections --values attenuation"
            f" --angles {work}/seen.txt {scan.grid} -o {work}/volume.tif",
            f"{project} {work}/volume.tif --angles {work}/held.txt --detector {columns}x{rows}"
            f" -o {work}/predicted.tif",
        ):
            subprocess.run(shlex.split(f"{command} {scan.geometry} --quiet"), check=True)
        predicted = tifffile.imread(f"{work}/predicted.tif").reshape(-1, rows, columns)
    skipped = max(rows - JUDGED_ROWS, 0) // 2
    got, wanted = (both[:, skipped : rows - skipped] for both in (predicted, rays[held]))
    return float(np.sqrt(np.nansum((got - wanted) ** 2) / np.nansum(wanted**2)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help=", ".join(SCANS))
    parser.add_argument("--sartre", default="sartre", help="the program to judge; it also projects")
    parser.add_argument("--options", default="", help="for its reconstructions")
    parser.add_argument("--against", help="another program, which runs with no options")
    parser.add_argument("--every", type=int, default=8, help="leave out one view in so many")
    parser.add_argument(
        "--choices", type=int, help="how many choices of views to try; all by default"
    )
    arguments = parser.parse_args()
    methods = [f"{arguments.sartre} reconstruct {arguments.options}"]
    if arguments.against:
        methods.append(f"{arguments.against} reconstruct")
    passed = True
    for folder in arguments.folders:
        means = []
        for method in methods:
            errors = [
                prediction_error(
                    method, f"{arguments.sartre} project", folder, first, arguments.every
                )
                for first in range(arguments.every)[: arguments.choices]
            ]
            means.append(sum(errors) / len(errors))
            each = " ".join(f"{error:.4g}" for error in errors)
            print(f"{folder.name}, {method.strip()}: {means[-1]:.4g} ({each})", flush=True)
        passed &= means[0] <= means[-1]
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
