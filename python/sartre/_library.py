"""The C library, as sartre.h declares it. ctypes releases the GIL during every call."""

import ctypes
import functools
import os
from ctypes import POINTER, c_char_p, c_double, c_int, c_void_p
from pathlib import Path

FOLDER = Path(__file__).parent
OK, BAD_INPUT = 0, 2
STARTED, ITERATED = 0, 1
WARNING = 0


class Error(RuntimeError):
    """A device, the disk or the memory gave out. Bad input is a ValueError instead."""

    __module__ = "sartre"


class Warning(UserWarning):
    """Input was not used as it came, or the result is in doubt."""

    __module__ = "sartre"


class Shape(ctypes.Structure):
    _fields_ = (("columns", c_int), ("rows", c_int), ("pages", c_int))


class Progress(ctypes.Structure):
    _fields_ = (
        *((name, c_int) for name in ("stage", "chunk", "chunks", "iteration", "iterations")),
        *((name, c_double) for name in ("residual", "seconds", "seconds_left")),
    )


Allocator = ctypes.CFUNCTYPE(c_void_p, c_void_p, Shape)
ProgressHandler = ctypes.CFUNCTYPE(c_int, c_void_p, POINTER(Progress))
MessageHandler = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_char_p)

# The result, and then the arguments.
PROTOTYPES = {
    "create": (c_void_p,),
    "destroy": (None, c_void_p),
    "cancel": (None, c_void_p),
    "error": (c_char_p, c_void_p),
    "report": (c_char_p, c_void_p),
    "set": (c_int, c_void_p, c_char_p, c_char_p),
    "set_angles": (c_int, c_void_p, c_void_p, c_int),
    "set_vectors": (c_int, c_void_p, c_void_p, c_int),
    "set_array": (c_int, c_void_p, c_char_p, c_void_p, Shape),
    "on_progress": (None, c_void_p, ProgressHandler, c_void_p),
    "on_message": (None, c_void_p, MessageHandler, c_void_p),
    "reconstruct_new": (c_int, c_void_p, c_void_p, Shape, Allocator, c_void_p),
    "read_scan": (c_int, c_void_p, c_void_p, Shape, Allocator, c_void_p),
    "phantom_volume": (c_int, c_void_p, Allocator, c_void_p),
    "phantom_scan": (c_int, c_void_p, Allocator, c_void_p),
    "compare": (c_int, c_void_p, c_void_p, c_void_p, Shape, c_double),
    "list_devices": (c_int, c_void_p),
    "operator_open": (c_int, c_void_p, Shape, Shape, POINTER(c_void_p)),
    "operator_close": (None, c_void_p),
    "operator_error": (c_char_p, c_void_p),
    "operator_project": (c_int, c_void_p, c_void_p, c_void_p),
    "operator_backproject": (c_int, c_void_p, c_void_p, c_void_p),
}


def need_opencl() -> None:
    """The package leaves the loader to the machine, since only that one knows all its drivers."""
    try:
        ctypes.CDLL("libOpenCL.so.1")
    except OSError as error:
        raise Error(
            "OpenCL is not installed; install your GPU's OpenCL driver and the loader "
            "(ocl-icd-libopencl1), or PoCL (pocl-opencl-icd) to run on the CPU"
        ) from error


@functools.cache
def library() -> ctypes.CDLL:
    need_opencl()
    loaded = ctypes.CDLL(str(FOLDER / "libsartre.so"))
    for name, (result, *arguments) in PROTOTYPES.items():
        function = getattr(loaded, "sartre_" + name)
        function.restype, function.argtypes = result, arguments
    return loaded


@functools.cache
def drivers_process() -> int:
    """The process that first asked, which a forked one inherits."""
    return os.getpid()


def need_drivers() -> None:
    """A driver's threads are missing after a fork, so a call would wait for ever."""
    if drivers_process() != os.getpid():
        raise Error(
            "this process was forked from one that had used OpenCL; start it by 'spawn' instead, "
            "as with multiprocessing.get_context('spawn')"
        )


def check(status: int, message: bytes) -> None:
    if status != OK:
        raise (ValueError if status == BAD_INPUT else Error)(message.decode(errors="replace"))
