"""The projector pair, kept open for an algorithm of the caller's."""

from __future__ import annotations

import ctypes
import functools
import math
import os
import sys
import threading
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sartre._arrays import Floats, expect_shape, packed, shape_of
from sartre._astra import translate
from sartre._job import Job
from sartre._keywords import FbpKeywords, OperatorKeywords
from sartre._library import check, drivers_process, library, need_drivers
from sartre._options import is_path, options_of, refuse_unknown, with_keywords
from sartre._scans import reconstruct
from sartre._waiting import wait_for

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator

OPERATOR = options_of(OperatorKeywords)
FBP = options_of(FbpKeywords)
Out = NDArray[np.floating[Any]]


def check_out(out: Out | None, shape: Sequence[int]) -> None:
    if out is None:
        return
    if not isinstance(out, np.ndarray) or out.dtype.kind != "f":
        raise TypeError("out must be a NumPy array of floats")
    expect_shape(out.shape, shape, "out")
    if not out.flags.writeable:
        raise ValueError("out is read-only")


def can_fill(out: Out, values: Floats) -> bool:
    """Whether the library can write straight into `out` while it reads `values`."""
    is_packed = out.dtype == np.float32 and out.flags.c_contiguous and out.flags.aligned
    return is_packed and not np.ma.isMA(out) and not np.may_share_memory(out, values)


def deliver(result: Floats, out: Out | None) -> Floats:
    if out is None or out is result:
        return result
    out[...] = result
    return out


class Handle(ctypes.c_void_p):
    """A sartre_operator. An interrupted call keeps it alive for as long as it needs it."""

    def close(self) -> None:
        if self.value and drivers_process() == os.getpid():
            library().sartre_operator_close(self)
        self.value = None

    def __del__(self) -> None:
        if not sys.is_finalizing():  # the driver may be gone by then
            self.close()


class Operator:
    """The projection A of one scan and one grid, and its exact transpose.

    It keeps its devices open and its kernels built until it is closed or collected. It finds
    nothing from data, so the axis is in the middle unless `center` is given. Threads may share it,
    and then take turns.
    """

    @with_keywords(OperatorKeywords)
    def __init__(
        self,
        volume_shape: Sequence[int],
        scan_shape: Sequence[int],
        *,
        layout: Literal["projections", "sinograms"] = "projections",
        **keywords: Unpack[OperatorKeywords],
    ) -> None:
        """Open the devices.

        Parameters
        ----------
        volume_shape
            (nz, ny, nx), or (ny, nx) for one slice.
        scan_shape
            (views, rows, columns), or (views, columns) for one row.
        layout
            With "sinograms", a scan's axes are (rows, views, columns).
        """
        self._grid = shape_of(volume_shape, "volume_shape", 0)
        scan = shape_of(scan_shape, "scan_shape", 0 if layout == "sinograms" else 1)
        self.volume_shape = tuple(map(int, volume_shape))
        self.scan_shape = tuple(map(int, scan_shape))
        job = Job(keywords, OPERATOR)
        job.set("layout", layout)
        self._layout = layout
        self._keywords: dict[str, Any] = {
            name: np.array(value) if name in ("angles", "vectors") and not is_path(value) else value
            for name, value in keywords.items()
            if value is not None
        }
        self._lock = threading.Lock()
        self._handle = Handle()
        job.run("operator_open", scan, self._grid, ctypes.byref(self._handle))

    @classmethod
    def from_astra(
        cls,
        proj_geom: Mapping[str, Any],
        vol_geom: Mapping[str, Any],
        **keywords: Unpack[OperatorKeywords],
    ) -> Self:
        """The operator of ASTRA's two dictionaries, whose arrays have ASTRA's axes.

        A 3D scan is (rows, views, columns), and y grows with the rows of a 3D volume. Voxels must
        be cubes. The keywords may choose the devices.
        """
        volume_shape, scan_shape, geometry = translate(proj_geom, vol_geom)
        return cls(volume_shape, scan_shape, layout="sinograms", **geometry, **keywords)

    def project(self, volume: ArrayLike, out: Out | None = None) -> Floats:
        """The line integrals A x, in a new float32 array or in `out`."""
        values = packed(volume, "the volume")
        expect_shape(values.shape, self.volume_shape, "the volume")
        return self._apply("project", values, self.scan_shape, out)

    def backproject(self, projections: ArrayLike, out: Out | None = None) -> Floats:
        """The transpose of `project`, with no filter. Rays that are NaN count as 0."""
        values = packed(projections, "the projections")
        expect_shape(values.shape, self.scan_shape, "the projections")
        return self._apply("backproject", values, self.volume_shape, out)

    def _apply(self, name: str, values: Floats, shape: Sequence[int], out: Out | None) -> Floats:
        need_drivers()
        check_out(out, shape)
        result = out if out is not None and can_fill(out, values) else np.empty(shape, np.float32)

        def call() -> None:
            with self._lock:
                if not self._handle.value:
                    raise ValueError("the operator is closed")
                function = getattr(library(), "sartre_operator_" + name)
                status = function(self._handle, values.ctypes.data, result.ctypes.data)
                check(status, library().sartre_operator_error(self._handle))

        # The caller's own array must not change after an interrupted call has returned.
        wait_for(call, patience=None if result is out else 0)
        return deliver(result, out)

    @with_keywords(FbpKeywords)
    def fbp(
        self, projections: ArrayLike, out: Out | None = None, **keywords: Unpack[FbpKeywords]
    ) -> Floats:
        """Filtered backprojection, or FDK on a cone. Each call sets its own devices up."""
        refuse_unknown(keywords, FBP)
        values = packed(projections, "the projections")
        expect_shape(values.shape, self.scan_shape, "the projections")
        check_out(out, self.volume_shape)
        grid = self._grid
        settings: dict[str, Any] = {
            **self._stated_geometry(),
            **keywords,
            "algorithm": "fbp",
            "values": "attenuation",
            "layout": self._layout,
            "size": (grid.columns, grid.rows, grid.pages),
        }
        return deliver(reconstruct(values, **settings).reshape(self.volume_shape), out)

    def _stated_geometry(self) -> dict[str, Any]:
        """Spells out the operator's defaults, which a reconstruction would look for in the data."""
        given = self._keywords
        if "vectors" in given:
            return given
        middle = (self.scan_shape[-1] - 1) / 2
        defaults = {"center": middle, "tilt": 0, "pixel": 1, "direction": "given"}
        if "angles" in given or "range" in given:
            return {**defaults, "angle_unit": "deg", **given}
        is_circle = not any(float(given.get(name) or 0) for name in ("laminography", "pitch"))
        turn = 180 if given.get("beam", "parallel") == "parallel" and is_circle else 360
        return {**defaults, **given, "range": (0, turn), "angle_unit": "deg"}

    def as_linear_operator(self) -> LinearOperator:
        """The same pair on flat vectors, for the solvers of scipy.sparse.linalg."""
        from scipy.sparse.linalg import LinearOperator

        return LinearOperator(
            (math.prod(self.scan_shape), math.prod(self.volume_shape)),
            matvec=lambda x: self.project(np.asarray(x).reshape(self.volume_shape)).ravel(),
            rmatvec=lambda y: self.backproject(np.asarray(y).reshape(self.scan_shape)).ravel(),
            dtype=np.float32,
        )

    def close(self) -> None:
        """Frees the devices' memory now."""
        with self._lock:
            self._handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __deepcopy__(self, memo: object) -> Self:
        """An operator has no state to copy, so copies of a network can share it."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds only the geometry and the settings. Loading it opens the devices anew."""
        reopen = functools.partial(type(self), layout=self._layout, **self._keywords)
        return reopen, (self.volume_shape, self.scan_shape)

    def __repr__(self) -> str:
        return f"<sartre.Operator from {self.volume_shape} to {self.scan_shape}>"
