"""From ASTRA's geometry dictionaries to Sartre's shapes and vectors."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]
Sizes = tuple[int, ...]

# With vectors, a fan is a cone of one row.
BEAMS = {"parallel": "parallel", "fanflat": "cone", "parallel3d": "parallel", "cone": "cone"}
COUNTS = {"X": "GridColCount", "Y": "GridRowCount", "Z": "GridSliceCount"}


def grid_of(vol_geom: Mapping[str, Any], axes: str) -> tuple[Sizes, float, Doubles]:
    """The volume's shape, its voxel, and its middle as (x, y, z)."""
    window = vol_geom.get("option", vol_geom.get("options", {}))
    counts = np.array([int(vol_geom[COUNTS[axis]]) for axis in axes])
    low = np.array([window.get("WindowMin" + a, -n / 2) for a, n in zip(axes, counts, strict=True)])
    high = np.array([window.get("WindowMax" + a, n / 2) for a, n in zip(axes, counts, strict=True)])
    voxels = (high - low) / counts
    if not np.allclose(voxels, voxels[0], rtol=1e-5, atol=0):
        raise ValueError(f"the voxels must be cubes, but their sides are {voxels.tolist()}")
    middle = np.zeros(3)
    middle[: len(axes)] = (low + high) / 2
    return tuple(counts[::-1].tolist()), float(voxels[0]), middle


def circle(proj_geom: Mapping[str, Any], diverges: bool, width: float, height: float) -> Doubles:
    """[view][source, detector, u, v][x, y, z]"""
    t = np.asarray(proj_geom["ProjectionAngles"], float).ravel()
    to_source = np.c_[np.sin(t), -np.cos(t), 0 * t]
    source = proj_geom["DistanceOriginSource"] if diverges else 1
    detector = proj_geom["DistanceOriginDetector"] if diverges else 0
    u, v = np.c_[np.cos(t), np.sin(t), 0 * t], np.c_[0 * t, 0 * t, 0 * t + 1]
    return np.stack([source * to_source, -detector * to_source, width * u, height * v], 1)


def listed(proj_geom: Mapping[str, Any], is_3d: bool, height: float) -> Doubles:
    """The same from ASTRA's vectors, which in 2D have no z and no v."""
    rows, width = np.array(proj_geom["Vectors"], float), 12 if is_3d else 6
    if rows.ndim != 2 or rows.shape[1] != width:
        raise ValueError(f"the shape of Vectors is {rows.shape}, but must be (views, {width})")
    if is_3d:
        return rows.reshape(-1, 4, 3)
    vectors = np.zeros((len(rows), 4, 3))
    vectors[:, :3, :2] = rows.reshape(-1, 3, 2)
    vectors[:, 3, 2] = height
    return vectors


def translate(
    proj_geom: Mapping[str, Any], vol_geom: Mapping[str, Any]
) -> tuple[Sizes, Sizes, dict[str, Any]]:
    """The volume's shape, the shape of the scan's sinograms, and the keywords of the geometry."""
    if "type" not in proj_geom:
        raise ValueError("the first dictionary has no type; give the projection geometry first")
    kind = str(proj_geom["type"]).removesuffix("_vec")
    if kind not in BEAMS:
        raise ValueError(f"the geometry {kind!r} is not {', '.join(BEAMS)}, or a _vec form")
    is_3d, diverges = kind in ("parallel3d", "cone"), BEAMS[kind] != "parallel"
    if is_3d != ("GridSliceCount" in vol_geom):
        raise ValueError(f"the geometry {kind!r} needs a {3 if is_3d else 2}D volume")
    volume_shape, voxel, middle = grid_of(vol_geom, "XYZ" if is_3d else "XY")
    if kind != proj_geom["type"]:
        vectors = listed(proj_geom, is_3d, voxel)
    elif is_3d:
        spacings = proj_geom["DetectorSpacingX"], proj_geom["DetectorSpacingY"]
        vectors = circle(proj_geom, diverges, *spacings)
    else:
        vectors = circle(proj_geom, diverges, proj_geom["DetectorWidth"], voxel)
    vectors[:, 0 if diverges else 1 : 2] -= middle
    if is_3d:
        # ASTRA's 3D volumes have their rows the other way up. A mirrored scan saves copying them.
        vectors[..., 1] *= -1
        sizes = [proj_geom["DetectorRowCount"], len(vectors), proj_geom["DetectorColCount"]]
    else:
        if diverges:  # so that the row is as high as the slice, at the axis
            sources, detectors = vectors[:, 0], vectors[:, 1]
            distances = np.linalg.norm([sources - detectors, sources], axis=2).mean(1)
            vectors[:, 3] *= distances[0] / distances[1]
        sizes = [len(vectors), proj_geom["DetectorCount"]]
    geometry = {"beam": BEAMS[kind], "vectors": vectors.reshape(-1, 12), "voxel": voxel}
    return volume_shape, tuple(map(int, sizes)), geometry
