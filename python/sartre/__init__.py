"""CT reconstruction on OpenCL devices.

Lengths are in mm, angles in degrees and volumes in 1/mm. A scan's axes are (view, row, column), and
a volume's are (z, y, x), where row 0 of a slice has the largest y.
"""

from importlib.metadata import version as _version

from sartre._job import Device, devices
from sartre._library import Error, Warning
from sartre._operator import Operator
from sartre._phantoms import metrics, phantom, phantom_scan
from sartre._scans import Scan, read_scan, reconstruct

__version__ = _version("sartre-ct")
__all__ = [
    "Device",
    "Error",
    "Operator",
    "Scan",
    "Warning",
    "devices",
    "metrics",
    "phantom",
    "phantom_scan",
    "read_scan",
    "reconstruct",
]
