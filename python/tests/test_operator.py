import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from oracle import CONE, DEGREES, MIDDLE, blob, centred, cone_scan, cone_volume, error, integrals
from scipy.sparse.linalg import lsqr

import sartre


@pytest.fixture(scope="module")
def cone():
    with sartre.Operator((24, 32, 32), (60, 24, 32), angles=DEGREES, **CONE) as operator:
        yield operator


def test_it_projects_a_blob_and_fbp_brings_it_back(cone):
    assert error(cone.project(cone_volume()), cone_scan()) < 0.02
    assert error(cone.fbp(cone_scan(), min=0), cone_volume()) < 0.04


def test_backproject_is_the_transpose(cone, random):
    x, y = random.random(cone.volume_shape), random.random(cone.scan_shape)
    assert np.vdot(cone.project(x), y) == pytest.approx(np.vdot(x, cone.backproject(y)), rel=1e-4)


def test_several_devices_and_threads_give_the_same(cone, random):
    volumes = random.random((4, *cone.volume_shape))
    index = next(device.index for device in sartre.devices() if device.default)
    two = sartre.Operator(cone.volume_shape, cone.scan_shape, **CONE, devices=[index, index])
    with ThreadPoolExecutor(4) as pool:
        assert error(list(pool.map(two.project, volumes)), [*map(cone.project, volumes)]) < 1e-4


def test_out_is_filled_whatever_its_order(cone):
    wanted = cone.project(cone_volume())
    for out in np.ones_like(wanted), np.full(wanted.shape, 1e300, "f8", "F"):
        with warnings.catch_warnings(action="error"):
            assert cone.project(cone_volume(), out=out) is out
        np.testing.assert_array_equal(out, wanted)
    inside = wanted[:32].reshape(cone.volume_shape)
    smeared = cone.backproject(wanted)
    np.testing.assert_array_equal(cone.backproject(wanted, out=inside), smeared)


def test_a_pickle_opens_the_same_operator(random):
    operator = sartre.Operator((8, 8), (1, 3, 9), layout="sinograms", angles=[5, 50, 99], center=3)
    x, again = random.random((8, 8)), pickle.loads(pickle.dumps(operator))
    np.testing.assert_array_equal(again.project(x), operator.project(x))


def test_bad_input_leaves_it_usable_and_closing_does_not():
    operator = sartre.Operator((8, 8), (6, 8))
    with pytest.raises(ValueError, match=r"\(8, 9\), but must be \(8, 8\)"):
        operator.project(np.ones((8, 9)))
    with pytest.raises(ValueError, match=r"out is \(8, 6\), but must be \(6, 8\)"):
        operator.project(np.ones((8, 8)), out=np.ones((8, 6)))
    with pytest.raises(ValueError, match="NaN"):
        operator.project(np.full((8, 8), np.nan))
    np.testing.assert_allclose(operator.project(np.ones((8, 8), bool))[0], 8, rtol=1e-3)
    operator.close()
    with pytest.raises(ValueError, match="closed"):
        operator.project(np.ones((8, 8)))


def test_lsqr_agrees_with_cgls(cone):
    rays = cone_scan()
    x = lsqr(cone.as_linear_operator(), rays.ravel(), atol=0, btol=0, iter_lim=6)[0]
    settings = {"algorithm": "cgls", "iterations": 6, "extend": "none", "center": 15.5}
    assert error(x, sartre.reconstruct(rays, angles=DEGREES, **CONE, **settings)) < 1e-3


def test_a_thousand_calls_leak_nothing():
    operator, x = sartre.Operator((64, 64), (8, 64)), np.ones((64, 64))

    def pages_after(calls):
        for _ in range(calls):
            operator.backproject(operator.project(x))
        return int(Path("/proc/self/statm").read_text().split()[1])

    before = pages_after(50)
    assert pages_after(500) - before < 64


def astra_scan(kind, as_vectors):
    """ASTRA's dictionaries for a window off the axis, the blob on it, and its exact sinograms."""
    is_3d, diverges = kind in ("parallel3d", "cone"), kind in ("fanflat", "cone")
    t, width = np.radians(np.arange(48) * 7.5), 1.0 if diverges else 0.5
    toward, u = np.c_[np.sin(t), -np.cos(t), 0 * t], width * np.c_[np.cos(t), np.sin(t), 0 * t]
    v = np.tile([0, 0, width], (48, 1))
    source, detector = (80 * toward, -80 * toward) if diverges else (toward, 0 * toward)
    heights = centred(44 if is_3d else 1)[:, None, None, None]
    pixels = detector[:, None] + centred(60)[:, None] * u[:, None] + heights * v[:, None]
    middle = MIDDLE * [1, 1, is_3d]
    rays = integrals(pixels, pixels - source[:, None] if diverges else source[:, None], middle)
    window = {"WindowMinX": -6, "WindowMaxX": 14, "WindowMinY": -13, "WindowMaxY": 8}
    vol_geom = {"GridColCount": 40, "GridRowCount": 42, "option": window}
    x, y, z = 4 + centred(40) / 2, -2.5 + centred(42) / 2, centred(44) / 2
    proj_geom = {"type": kind, "ProjectionAngles": t}
    proj_geom.update(DistanceOriginSource=80, DistanceOriginDetector=80)
    if is_3d:
        vol_geom["GridSliceCount"] = 44
        window.update(WindowMinZ=-11, WindowMaxZ=11)
        proj_geom.update(DetectorRowCount=44, DetectorColCount=60)
        proj_geom.update(DetectorSpacingX=width, DetectorSpacingY=width)
    else:
        proj_geom.update(DetectorCount=60, DetectorWidth=width)
    if as_vectors:
        flat = np.c_[source[:, :2], detector[:, :2], u[:, :2]]
        vectors = np.c_[source, detector, u, v] if is_3d else flat
        proj_geom.update(type=kind + "_vec", Vectors=vectors, ProjectionAngles=None)
    if is_3d:
        return proj_geom, vol_geom, blob(x, y, z, middle), rays
    return proj_geom, vol_geom, blob(x, y[::-1], [0], middle)[0], rays[0]


@pytest.mark.parametrize("kind", ["parallel", "fanflat", "parallel3d", "cone"])
def test_astras_geometries_keep_astras_axes(kind):
    for as_vectors in False, True:
        proj_geom, vol_geom, volume, rays = astra_scan(kind, as_vectors)
        operator = sartre.Operator.from_astra(proj_geom, vol_geom)
        assert error(operator.project(volume), rays) < 0.02
    smeared = operator.backproject(rays)
    assert np.vdot(smeared, volume) == pytest.approx(np.vdot(rays, rays), rel=0.01)
    assert error(operator.fbp(rays), volume) < 0.04


def test_astras_voxels_must_be_cubes():
    proj_geom, vol_geom, *_ = astra_scan("cone", False)
    vol_geom["GridSliceCount"] = 22
    with pytest.raises(ValueError, match="cubes"):
        sartre.Operator.from_astra(proj_geom, vol_geom)
