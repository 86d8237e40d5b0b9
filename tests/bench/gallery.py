#!/usr/bin/env python3
"""Draw docs/algorithms.png: three scans of the textured phantom, by four methods.

Needs the Python package and Matplotlib.
"""

import sys
from typing import Any

import matplotlib.pyplot as plt

import sartre

SCANS: dict[str, dict[str, Any]] = {
    "10⁶ photons": {"views": 360, "photons": 1e6},
    "2,000 photons": {"views": 360, "photons": 2e3},
    "40 views": {"views": 40, "photons": 1e5},
}
METHODS: dict[str, dict[str, Any]] = {
    "--algorithm fbp": {"algorithm": "fbp"},
    "the default": {},
    "--tv auto": {"tv": "auto"},
    "--algorithm fista": {"algorithm": "fista"},
}
SIZE = (256, 256, 1)


def main(path: str) -> None:
    truth = sartre.phantom("textured", size=SIZE)
    figure, panels = plt.subplots(len(SCANS), len(METHODS), figsize=(9, 7.1), layout="constrained")
    for row, (scan, exposure) in zip(panels, SCANS.items(), strict=True):
        rays = sartre.phantom_scan("textured", size=SIZE, supersample=3, **exposure)
        row[0].set_ylabel(scan)
        for panel, method in zip(row, METHODS.values(), strict=True):
            volume = sartre.reconstruct(rays, range=(0, 180), center=127.5, **method)
            panel.imshow(volume[0], cmap="gray", vmin=0.2, vmax=0.8)
            panel.text(4, 250, f"{sartre.metrics(volume, truth)['error']:.3f}", color="white")
            panel.set(xticks=[], yticks=[])
    for panel, name in zip(panels[0], METHODS, strict=True):
        panel.set_title(name)
    figure.savefig(path)


if __name__ == "__main__":
    main(sys.argv[1])
