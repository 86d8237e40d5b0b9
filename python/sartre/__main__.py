"""The `sartre` command: hands the process over to the program in this package."""

import os
import signal
import sys

from sartre._library import FOLDER, Error, need_opencl


def main() -> None:
    try:
        need_opencl()
    except Error as error:
        sys.exit(f"sartre: {error}")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that would be inherited
    os.execv(FOLDER / "program", ["sartre", *sys.argv[1:]])


if __name__ == "__main__":
    main()
