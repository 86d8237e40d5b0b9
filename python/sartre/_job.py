"""A job of the C library: its settings, and one call with its messages and its progress."""

import ctypes
import json
import logging
import os
import sys
import threading
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sartre import _library
from sartre._arrays import Floats, packed, shape_of
from sartre._library import Progress, Shape, library
from sartre._options import Option, is_path, paths_in, refuse_unknown, text_of
from sartre._progress import Bar
from sartre._waiting import PATIENCE_SECONDS, wait_for

LOGGER = logging.getLogger("sartre")
IMAGE_KEYWORDS = ("flats", "darks", "init", "ray_weights")
DEVICE_FUNCTIONS = ("reconstruct_new", "operator_open", "list_devices")


def tell(kind: int, line: str) -> None:
    """A warning points at the nearest caller outside this package."""
    if kind != _library.WARNING:
        LOGGER.info("%s", line)
        return
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == "sartre":
        level, frame = level + 1, frame.f_back
    warnings.warn(line.removeprefix("warning: "), _library.Warning, stacklevel=level)


class Job:
    def __init__(
        self, keywords: Mapping[str, Any], options: Mapping[str, Option], is_2d: bool = False
    ) -> None:
        """With `is_2d`, the scan is one sinogram, and so are its flats, darks and weights."""
        refuse_unknown(keywords, options)
        self.library = library()
        self.handle = self.library.sartre_create()
        weakref.finalize(self, self.library.sartre_destroy, self.handle)
        self._borrowed: list[object] = []
        given = {name: value for name, value in keywords.items() if value is not None}
        self._saves = "checkpoint" in given
        self._set_views(given)
        for name, value in given.items():
            paths = paths_in(value) if name in IMAGE_KEYWORDS else None
            if name in IMAGE_KEYWORDS and paths is None:
                self._lend(name, value, is_2d)
                continue
            for text in paths or [os.fsencode(text_of(value, options[name], name))]:
                self.set(name, text)

    def check(self, status: int) -> None:
        _library.check(status, self.library.sartre_error(self.handle))

    def set(self, name: str, text: str | bytes) -> None:
        value = os.fsencode(text)
        if b"\0" in value:
            raise ValueError(f"{name} has a null character")
        self.check(self.library.sartre_set(self.handle, name.replace("_", "-").encode(), value))

    def _set_views(self, given: dict[str, Any]) -> None:
        """Takes arrays of angles or vectors out of the keywords."""
        if "angles" in given and "vectors" in given:
            raise ValueError("give only one of angles and vectors")
        for name, row in ("angles", ()), ("vectors", (12,)):
            if name not in given or is_path(given[name]):
                continue
            views = packed(given.pop(name), name, np.float64)
            if views.ndim == 0 or views.shape[1:] != row:
                wanted = "(views, 12)" if row else "(views,)"
                raise ValueError(f"the shape of {name} is {views.shape}, but must be {wanted}")
            if not row and given.get("angle_unit") == "rad":
                views = np.degrees(views)
                del given["angle_unit"]
            setter = getattr(self.library, "sartre_set_" + name)
            self.check(setter(self.handle, views.ctypes.data, len(views)))

    def _lend(self, name: str, values: ArrayLike, is_2d: bool) -> None:
        array = packed(values, name)
        array = array[None] if is_2d and array.ndim == 1 else array
        shape = shape_of(array.shape, name, int(is_2d and name != "init"))
        self._borrowed.append(array)
        setting = name.replace("_", "-").encode()
        self.check(self.library.sartre_set_array(self.handle, setting, array.ctypes.data, shape))

    def run(self, function: str, *arguments: object, progress: bool | None = False) -> None:
        """Calls sartre_<function> on the job. Arguments that are arrays go by their addresses."""
        if function in DEVICE_FUNCTIONS:
            _library.need_drivers()
        heard: deque[Callable[[], None]] = deque()
        solving, stopping = threading.Event(), threading.Event()

        def on_message(_: int, kind: int, line: bytes) -> None:
            heard.append(lambda: tell(kind, line.decode(errors="replace")))

        def on_progress(_: int, pointer: "ctypes._Pointer[Progress]") -> int:
            copy = Progress.from_buffer_copy(pointer.contents)
            heard.append(lambda: bar.show(copy))
            if copy.iterations > 0:
                solving.set()
            return stopping.is_set()

        def call() -> int:
            handlers = _library.MessageHandler(on_message), _library.ProgressHandler(on_progress)
            self.library.sartre_on_message(self.handle, handlers[0], None)
            self.library.sartre_on_progress(self.handle, handlers[1], None)
            plain = [a.ctypes.data if isinstance(a, np.ndarray) else a for a in arguments]
            return int(getattr(self.library, "sartre_" + function)(self.handle, *plain))

        def pass_on() -> None:
            while heard:
                heard.popleft()()
            bar.tick()

        def cancel() -> None:
            stopping.set()  # the library saves a checkpoint only when the handler stops it
            if not (self._saves and solving.is_set()):
                self.library.sartre_cancel(self.handle)

        bar, status = Bar(progress), None
        try:
            status = wait_for(call, pass_on, cancel, None if self._saves else PATIENCE_SECONDS)
        finally:
            bar.close(status == _library.OK)
        self.check(status)

    def create(self, function: str, *arguments: object, progress: bool | None = False) -> Floats:
        """Runs a function that takes an allocator, and returns the array that it filled."""
        arrays: list[Floats] = []

        def allocate(_: int, shape: Shape) -> int | None:
            try:
                arrays.append(np.empty((shape.pages, shape.rows, shape.columns), np.float32))
            except MemoryError:
                return None
            return arrays[0].ctypes.data

        self.run(function, *arguments, _library.Allocator(allocate), None, progress=progress)
        return arrays.pop()  # the allocator is part of a cycle, which would keep the array

    def report(self) -> Any:  # noqa: ANN401
        return json.loads(self.library.sartre_report(self.handle))


@dataclass(frozen=True)
class Device:
    """An OpenCL device, with its memory in bytes. The keyword `devices` takes its index."""

    index: int
    default: bool
    type: str
    units: int
    memory: int
    name: str
    platform: str
    note: str  # why it cannot be used, or which other device is the same card; else empty


def devices() -> list[Device]:
    """The OpenCL devices of all platforms. Those marked `default` are used if none are named."""
    job = Job({}, {})
    job.run("list_devices")
    return [Device(**entry) for entry in job.report()]
