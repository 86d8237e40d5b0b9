import inspect
import json
import logging
import os
import re
from pathlib import Path

import h5py
import numpy as np
import pytest
from oracle import CONE, DEGREES, cone_scan, cone_volume, error, program, save_data_exchange

import sartre

STATED = {**CONE, "angles": DEGREES, "center": 15.5, "direction": "given"}


UNMOVED = {"range": (0, 180), "center": 1, "tilt": 0, "direction": "given"}


def same_as_program(volume, words):
    """Reading the program's TIFF as a scan gives its pages as they are."""
    assert program(f"reconstruct {words} -o v.tif").returncode == 0
    saved = sartre.read_scan("v.tif", layout="projections", values="attenuation", **UNMOVED)
    np.testing.assert_array_equal(volume, saved.projections)


def test_a_blob_comes_back_and_the_report_has_its_centre(caplog):
    caplog.set_level(logging.INFO, "sartre")
    volume, report = sartre.reconstruct(cone_scan(16.8), angles=DEGREES, **CONE, return_report=True)
    assert type(volume) is np.ndarray and volume.dtype == np.float32
    assert error(volume, cone_volume()) < 0.04
    assert report["center"] == pytest.approx(16.8, abs=0.1)
    assert "found the centre" in caplog.text


def test_a_file_gives_the_programs_volume():
    save_data_exchange("scan.h5")
    volume = sartre.reconstruct(Path("scan.h5"), rows=slice(1, 3), min=-np.inf, momentum=True)
    same_as_program(volume, "scan.h5 --rows 1:3 --min none --momentum on")
    np.testing.assert_array_equal(sartre.reconstruct(config="v.tif"), volume)


def test_the_wheel_writes_nexus_and_zarr():
    volume = sartre.reconstruct(cone_scan(), **STATED, output="v.h5")
    with h5py.File("v.h5") as file:
        plot = file["entry/data"]
        np.testing.assert_array_equal(plot[plot.attrs["signal"]], volume)
        voxel = CONE["pixel"] * CONE["sod"] / CONE["sdd"]
        np.testing.assert_allclose(np.diff(plot["x"]), voxel)
        assert plot["x"].attrs["units"] == "mm" and plot["data"].attrs["units"] == "1/mm"
    sartre.reconstruct(cone_scan(), **STATED, output="v.zarr")
    assert program("metrics v.zarr v.h5 --max-error 1e-9").returncode == 0


@pytest.mark.skipif(not os.path.isdir(os.environ.get("SARTRE_SCANS", "")), reason="no real scans")
def test_a_real_scan_gives_the_programs_volume():
    os.symlink(os.environ["SARTRE_SCANS"] + "/tooth/tooth.h5", "tooth.h5")
    volume = sartre.reconstruct("tooth.h5")
    assert volume[0].sum() == pytest.approx(289.4, rel=0.03)
    same_as_program(volume, "tooth.h5")


def test_any_type_order_stride_and_layout_gives_the_same():
    rays = cone_scan().astype("f4")
    wanted = sartre.reconstruct(rays, **STATED, algorithm="fbp")
    rays.flags.writeable = False
    for other in rays.astype(">f8"), np.asfortranarray(rays), rays.repeat(2, 2)[..., ::2]:
        np.testing.assert_array_equal(sartre.reconstruct(other, **STATED, algorithm="fbp"), wanted)
    radians = {**STATED, "angles": list(np.radians(DEGREES)), "angle_unit": "rad"}
    swapped = sartre.reconstruct(
        rays.swapaxes(0, 1), layout="sinograms", **radians, algorithm="fbp"
    )
    assert error(swapped, wanted) < 1e-5


def test_flats_darks_a_start_and_weights_may_be_arrays(random):
    rays = cone_scan()
    flat, darks = random.uniform(3e4, 5e4, rays.shape[1:]), np.full((2, 24, 32), 500)
    counts = np.round(500 + (flat - 500) * np.exp(-rays)).astype("u2")
    wanted = sartre.reconstruct(rays, **STATED)
    assert error(sartre.reconstruct(counts, flats=flat, darks=darks, **STATED), wanted) < 1e-3
    still = sartre.reconstruct(rays, **STATED, init=2 * wanted, iterations=1, relax=1e-9)
    assert error(still, 2 * wanted) < 1e-5
    weights = np.ones_like(rays)
    rays[7, 10:14, 12:20], weights[7, 10:14, 12:20] = 3, 0
    assert error(sartre.reconstruct(rays, **STATED, ray_weights=weights), cone_volume()) < 0.04


def test_a_sinogram_gives_a_slice_and_a_mask_leaves_rays_out():
    rays = save_data_exchange("scan.h5")[:, 1]
    wanted = sartre.reconstruct(rays, angles=DEGREES / 2, center=16.5)
    assert wanted.shape == (32, 32)
    counts = np.ma.masked_array(900 * np.exp(-rays))
    counts[5, 16] = 1
    counts[5, 16] = np.ma.masked
    with pytest.warns(sartre.Warning, match="left out 1 rays") as heard:
        got = sartre.reconstruct(counts, flats=np.full(32, 900), angles=DEGREES / 2, center=16.5)
    assert heard[0].filename == __file__
    assert error(got, wanted) < 0.01


def test_reading_gives_line_integrals_and_their_own_geometry():
    rays = save_data_exchange("scan.h5")
    scan = sartre.read_scan("scan.h5", crop=np.s_[1:, 2:], rows=(2, 4))
    assert error(scan.projections, rays[:, 2:, 2:]) < 1e-3
    same = sartre.read_scan("scan.h5", crop=(range(1, 4), range(2, 32)), rows=range(2, 4))
    np.testing.assert_array_equal(same.projections, scan.projections)
    assert scan.geometry["center"] == pytest.approx(14.5, abs=0.1)
    np.testing.assert_allclose(scan.geometry["angles"], DEGREES / 2)
    cone = sartre.read_scan(cone_scan(), **STATED, crop=((2, 22), (1, None)))
    whole = sartre.reconstruct(cone_scan(), **STATED, crop="2:22,1:")
    assert error(sartre.reconstruct(cone.projections, **cone.geometry), whole) < 1e-5


@pytest.mark.parametrize(
    ("kind", "words", "scan", "keywords"),
    [
        (TypeError, "did you mean 'center'", np.ones((9, 9)), {"centre": 4}),
        (TypeError, "real numbers", np.ones((9, 9), complex), {}),
        (TypeError, "sod cannot be", np.ones((9, 9)), {"sod": [1, 2]}),
        (ValueError, r"not the shape \(9,\)", np.ones(9), {}),
        (ValueError, r"not the shape \(0, 9\)", np.ones((0, 9)), {}),
        (ValueError, r"\(9, 6\), but must be \(views, 12\)", "a", {"vectors": np.ones((9, 6))}),
        (ValueError, "8.*9", np.ones((9, 9)), {"angles": range(8)}),
        (ValueError, "iterations 2.5", np.ones((9, 9)), {"iterations": 2.5}),
        (ValueError, "missing.h5", "missing.h5", {}),
        (ValueError, "null character", "a\0b", {}),
        (ValueError, "no scan", None, {}),
    ],
)
def test_bad_input_names_its_cause(kind, words, scan, keywords):
    with pytest.raises(kind, match=words):
        sartre.reconstruct(scan, **keywords)


def test_every_option_of_the_program_is_a_keyword():
    options = set(re.findall(r"^  --([a-z-]+)", program("reconstruct --help").stdout, re.M))
    keywords = {name.replace("_", "-") for name in inspect.signature(sartre.reconstruct).parameters}
    assert options - keywords == {"quiet", "help"}
    assert "_SupportsArray" not in str(inspect.signature(sartre.reconstruct))
    assert "center_row : ROW|auto\n    where a cone's" in sartre.reconstruct.__doc__


def test_phantoms_scores_and_devices():
    Path("ball.txt").write_text("2 0.5 0.5 0.5 0 0 0")
    truth = sartre.phantom("ball.txt", size=(32, 32, 16))
    assert truth.shape == (16, 32, 32)
    assert truth.sum() == pytest.approx(2 * 4 / 3 * np.pi * 8 * 8 * 4, rel=0.01)
    rays = sartre.phantom_scan(Path("ball.txt"), size=33, views=5)
    np.testing.assert_allclose(rays[:, 16, 16], [33] * 5, rtol=1e-5)
    scores = sartre.metrics(truth + 0.5, truth, data_range=5)
    assert (scores["rmse"], scores["psnr"]) == pytest.approx((0.5, 20))
    with pytest.raises(ValueError, match=r"\(32, 32\).*\(16, 32, 32\)"):
        sartre.metrics(truth[0], truth)
    listed = program("devices").stdout.splitlines()[1:]
    assert all(d.name in line for d, line in zip(sartre.devices(), listed, strict=True))


def test_files_are_written_too():
    _, report = sartre.reconstruct(cone_scan(), **STATED, report="r.json", return_report=True)
    assert json.loads(Path("r.json").read_text())["settings"] == report["settings"]
