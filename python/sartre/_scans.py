"""Reconstructing and reading scans."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from sartre._arrays import Floats, packed, shape_of
from sartre._job import Job
from sartre._keywords import ReadScanKeywords, ReconstructKeywords
from sartre._library import Shape
from sartre._options import Option, Paths, options_of, paths_in, with_keywords

RECONSTRUCT = options_of(ReconstructKeywords)
READ_SCAN = options_of(ReadScanKeywords)


class Source(NamedTuple):
    job: Job
    array: Floats | None
    shape: Shape
    is_2d: bool


def open_source(
    scan: Paths | ArrayLike | None, keywords: Mapping[str, Any], options: Mapping[str, Option]
) -> Source:
    paths = [] if scan is None else paths_in(scan)
    if paths is not None:
        job = Job(keywords, options)
        for path in paths:
            job.set("input", path)
        return Source(job, None, Shape(), False)
    array = packed(np.asanyarray(scan), "the projections")
    shape = shape_of(array.shape, "the projections", 1)
    if array.ndim == 2:  # one sinogram has the same order in both layouts
        keywords = {**keywords, "layout": None}
    return Source(Job(keywords, options, array.ndim == 2), array, shape, array.ndim == 2)


@overload
def reconstruct(
    scan: Paths | ArrayLike | None = None,
    *,
    progress: bool | None = None,
    return_report: Literal[False] = False,
    **keywords: Unpack[ReconstructKeywords],
) -> Floats: ...


@overload
def reconstruct(
    scan: Paths | ArrayLike | None = None,
    *,
    progress: bool | None = None,
    return_report: Literal[True],
    **keywords: Unpack[ReconstructKeywords],
) -> tuple[Floats, dict[str, Any]]: ...


@with_keywords(ReconstructKeywords)
def reconstruct(
    scan: Paths | ArrayLike | None = None,
    *,
    progress: bool | None = None,
    return_report: bool = False,
    **keywords: Unpack[ReconstructKeywords],
) -> Floats | tuple[Floats, dict[str, Any]]:
    """Reconstruct a scan, as `sartre reconstruct` does.

    Parameters
    ----------
    scan
        An array of (views, rows, columns) or (views, columns), a path, or a list of paths. An array
        holds line integrals, unless `flats`, `white` or `values` says otherwise. Leave it out if
        `config` names the input.
    progress
        Whether to show a bar. By default a long run shows one in a terminal or a notebook.
    return_report
        Also return the report, which holds what was found and all the settings that were used.

    Returns
    -------
    The volume in float32, as (z, y, x); or as (y, x) from an array with two axes.
    """
    job, array, shape, is_2d = open_source(scan, keywords, RECONSTRUCT)
    volume = job.create("reconstruct_new", array, shape, progress=progress)
    volume = volume[0] if is_2d and len(volume) == 1 else volume
    return (volume, job.report()) if return_report else volume


class Scan(NamedTuple):
    """Line integrals, and the keywords that give `reconstruct` or an `Operator` their geometry."""

    projections: Floats
    geometry: dict[str, Any]


@with_keywords(ReadScanKeywords)
def read_scan(scan: Paths | ArrayLike | None = None, **keywords: Unpack[ReadScanKeywords]) -> Scan:
    """Read and correct a scan, and find its geometry, as `reconstruct` would. It needs no device.

    The projections are (views, rows, columns), with NaN for rays that are left out. `center` and
    `center_row` in the geometry count on them, and not on the whole detector.
    """
    job, array, shape, is_2d = open_source(scan, keywords, READ_SCAN)
    projections = job.create("read_scan", array, shape)
    geometry = {
        name.replace("-", "_"): np.array(value) if isinstance(value, list) else value
        for name, value in job.report().items()
    }
    return Scan(projections[:, 0] if is_2d else projections, geometry)
