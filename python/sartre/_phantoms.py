"""Phantoms, and the scores of an image against a reference."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Unpack

from numpy.typing import ArrayLike

from sartre._arrays import Floats, expect_shape, packed, shape_of
from sartre._job import Job
from sartre._keywords import PhantomKeywords
from sartre._options import Path, options_of, paths_in, with_keywords

PHANTOM = options_of(PhantomKeywords)


def make(function: str, name: Path, keywords: Mapping[str, Any]) -> Floats:
    job = Job(keywords, PHANTOM)
    paths = paths_in(name)
    if paths is None:
        raise TypeError(f"a phantom is given by its name or its file, not as {name!r}")
    job.set("phantom", paths[0])
    return job.create(function)


@with_keywords(PhantomKeywords)
def phantom(name: Path = "shepp-logan", **keywords: Unpack[PhantomKeywords]) -> Floats:
    """A phantom that fills the grid, as (z, y, x).

    `name` is shepp-logan, defrise, foam, textured, metal, or a file of ellipsoids. The keywords are
    those of `phantom_scan`, so that the same ones give a scan and its truth.
    """
    return make("phantom_volume", name, keywords)


@with_keywords(PhantomKeywords)
def phantom_scan(name: Path = "shepp-logan", **keywords: Unpack[PhantomKeywords]) -> Floats:
    """The analytic line integrals of a `phantom`, as (views, rows, columns)."""
    return make("phantom_scan", name, keywords)


def metrics(
    image: ArrayLike, reference: ArrayLike, *, data_range: float | None = None
) -> dict[str, Any]:
    """Score an image or a volume against a reference, as `sartre metrics` does.

    The keys are rmse, error (relative L2), psnr, ssim and correlation, and the `resolution` and the
    `shells` of the Fourier shell correlation. A score that is infinite or undefined is None.
    `data_range` is for PSNR and SSIM, and by default spans the reference's values.
    """
    ours, theirs = packed(image, "the image"), packed(reference, "the reference")
    expect_shape(ours.shape, theirs.shape, "the image")
    job = Job({}, {})
    job.run("compare", ours, theirs, shape_of(ours.shape, "the image", 0), float(data_range or 0))
    return dict(job.report())
