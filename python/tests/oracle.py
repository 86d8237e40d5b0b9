"""A Gaussian blob and its exact projections, worked out from the documented conventions."""

import subprocess
import sys

import h5py
import numpy as np

MIDDLE, SIGMA, VALUE = np.array([3.0, -2.0, 1.0]), 2.7, 0.1
CONE = {"beam": "cone", "sod": 90, "sdd": 180, "pixel": 2}
DEGREES = np.arange(60) * 6.0


def error(got, wanted):
    return np.linalg.norm(np.ravel(got) - np.ravel(wanted)) / np.linalg.norm(wanted)


def integral(squared_distances):
    return VALUE * SIGMA * np.sqrt(2 * np.pi) * np.exp(-squared_distances / (2 * SIGMA**2))


def integrals(points, directions, middle=MIDDLE):
    directions = directions / np.linalg.norm(directions, axis=-1, keepdims=True)
    return integral(np.square(np.cross(middle - points, directions)).sum(-1))


def blob(x, y, z, middle=MIDDLE):
    """On the voxels with these coordinates, as (z, y, x)."""
    z, y, x = np.meshgrid(z, y, x, indexing="ij")
    distances = np.linalg.norm(np.stack([x, y, z], -1) - middle, axis=-1)
    return VALUE * np.exp(-(distances**2) / (2 * SIGMA**2))


def centred(count):
    return np.arange(count) - (count - 1) / 2


def cone_volume():
    return blob(centred(32), -centred(32), centred(24))


def cone_scan(center=15.5):
    """Of CONE and DEGREES, as (60, 24, 32)."""
    t = np.radians(DEGREES)[:, None, None, None]
    toward = np.concatenate([np.sin(t), -np.cos(t), 0 * t], -1)
    along = np.concatenate([np.cos(t), np.sin(t), 0 * t], -1)
    up = 2 * centred(24)[:, None, None] * [0, 0, 1]
    pixels = -90 * toward + 2 * (np.arange(32) - center)[:, None] * along + up
    return integrals(pixels, pixels - 90 * toward)


def save_data_exchange(path):
    """A parallel scan in counts, whose axis is in column 16.5. Returns its line integrals."""
    t = np.radians(DEGREES / 2)[:, None, None]
    across = np.arange(32) - 16.5 - MIDDLE[0] * np.cos(t) - MIDDLE[1] * np.sin(t)
    rays = integral(across**2 + centred(4)[:, None] ** 2)
    with h5py.File(path, "w") as file:
        file["exchange/data"] = np.round(100 + 40000 * np.exp(-rays)).astype("u2")
        file["exchange/data_white"] = np.full((2, 4, 32), 40100, "u2")
        file["exchange/data_dark"] = np.full((2, 4, 32), 100, "u2")
        file["exchange/theta"] = DEGREES / 2
    return rays


def program(words, **more):
    """Runs the command that the package has installed."""
    command = [sys.prefix + "/bin/sartre", *words.split()]
    return subprocess.run(command, capture_output=True, text=True, **more)
