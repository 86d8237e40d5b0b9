#!/usr/bin/env python3
"""Judge the default method on phantoms, against FBP and against other numbers of iterations.

Each argument is the options of one scan for `sartre validate`, such as "--size 64". Each is tried
with three phantoms and four exposures. The exit status is 1 if the default ever has a larger error
than the best of FBP's windows, or over 1.15 times its own at the best number of iterations.
"""

import argparse
import csv
import itertools
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

PHANTOMS = ("shepp-logan", "foam", "textured")
EXPOSURES = ("--photons 500", "--photons 1e4", "--photons 1e6", "--photons 1e4 --views 40")
WINDOWS = ("ramp", "shepp-logan", "cosine", "hamming", "hann")
ALLOWED_LOSS = 1.15


def validate(program: str, options: str, output: str) -> str:
    """Returns the text of the file that the option `output` writes."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "scores")
        command = [program, "validate", "--quiet", "--max-error", "100", output, str(file)]
        subprocess.run(command + shlex.split(options), check=True, stdout=subprocess.DEVNULL)
        return file.read_text()


def errors(program: str, options: str) -> list[float]:
    """The relative error after each iteration."""
    table = validate(program, options, "--csv")
    return [float(row["error"]) for row in csv.DictReader(table.splitlines())]


def fbp_error(program: str, scan: str, window: str) -> float:
    report = validate(program, f"{scan} --algorithm fbp --min 0 --filter {window}", "--report")
    return float(json.loads(report)["scores"]["error"])


def judge(program: str, scan: str) -> bool:
    default = errors(program, scan)
    longer = errors(program, f"{scan} --iterations {2 * len(default) + 6}")
    filtered, window = min((fbp_error(program, scan, window), window) for window in WINDOWS)
    error, best = default[-1], min(longer)
    passed = error <= filtered and error <= ALLOWED_LOSS * best
    print(
        f"{'pass' if passed else 'FAIL'}  {scan}: {error:.4f} after {len(default)},",
        f"{error / filtered:.3f} of FBP's ({window}),",
        f"{error / best:.3f} of the best (after {longer.index(best) + 1})",
        flush=True,
    )
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", nargs="+", metavar="OPTIONS")
    parser.add_argument("--sartre", default="sartre", help="the program to run")
    arguments = parser.parse_args()
    verdicts = [
        judge(arguments.sartre, f"{scan} --phantom {phantom} {exposure}")
        for scan, phantom, exposure in itertools.product(arguments.scans, PHANTOMS, EXPOSURES)
    ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
