"""How the package behaves in a process: Ctrl-C, the bar, a machine without a driver, the manual."""

import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from importlib.metadata import files, metadata
from pathlib import Path

import pytest
from oracle import CONE, DEGREES, cone_scan, error, program, save_data_exchange

import sartre

LONG_JOB = """
import logging, sys, numpy, sartre
logging.basicConfig(level="INFO", stream=sys.stdout, format="%(message)s")
scan = numpy.zeros((30000, 1, 700), "f4")
try:
    sartre.reconstruct(scan, range=(0, 180), center=350, size=1500, extend="none", output="v.tif",
                       init="zero", subsets=None if sys.argv[1] == "fbp" else 3000,
                       algorithm=sys.argv[1])
except KeyboardInterrupt:
    print("interrupted", flush=True)
"""


@pytest.mark.parametrize("algorithm", ["fbp", "os-sart"])
def test_ctrl_c_ends_a_long_job_and_leaves_no_file(algorithm):
    command = [sys.executable, "-u", "-c", LONG_JOB, algorithm]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        assert any(line.startswith("device") for line in child.stdout)
        time.sleep(0.5)
        child.send_signal(signal.SIGINT)
        start = time.monotonic()
        assert "interrupted\n" in child.stdout
        assert time.monotonic() - start < 1
        assert child.wait(20) == 0
    assert os.listdir() == []


def test_ctrl_c_saves_the_checkpoint_or_warns(monkeypatch):
    def interrupt_after(action, folder):
        def show(bar, progress):
            if progress.iteration == 1:
                action(folder)
                raise KeyboardInterrupt

        monkeypatch.setattr("sartre._progress.Bar.show", show)
        with pytest.raises(KeyboardInterrupt):
            sartre.reconstruct(cone_scan(), **CONE, checkpoint=folder, iterations=5000)

    interrupt_after(os.stat, "kept")
    assert os.listdir("kept") == ["checkpoint.sartre"]
    with pytest.warns(sartre.Warning, match="is not saved"):
        interrupt_after(shutil.rmtree, "lost")


def test_a_forked_process_gets_an_error_and_does_not_hang():
    operator = sartre.Operator((2, 2), (2, 2))

    def child():
        for call in operator.project, sartre.reconstruct:
            with pytest.raises(sartre.Error, match="spawn"):
                call([[1, 1], [1, 1]])
        operator.close()
        assert sartre.phantom(size=8).any()

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(20)
    assert process.exitcode == 0


def test_the_bar_counts_the_iterations_when_asked(capsys):
    sartre.reconstruct(cone_scan(), angles=DEGREES, **CONE, iterations=3)
    assert capsys.readouterr().err == ""
    sartre.reconstruct(cone_scan(), angles=DEGREES, **CONE, iterations=3, progress=True)
    assert "3/3" in capsys.readouterr().err


def test_with_no_driver_the_error_says_how_to_get_one():
    bare = {**os.environ, "OCL_ICD_VENDORS": os.getcwd(), "OCL_ICD_FILENAMES": ""}
    command = [sys.executable, "-c", "import sartre; sartre.devices()"]
    said = subprocess.run(command, env=bare, capture_output=True, text=True).stderr
    assert re.search(r"sartre\.Error: .*pocl-opencl-icd", said)
    assert "pocl-opencl-icd" in program("devices", env=bare).stderr


def test_the_wheel_has_fftw_and_says_so_but_has_no_loader_and_no_mpi():
    names = " ".join(file.name for file in files("sartre-ct"))
    assert "libfftw3f" in names and "libOpenCL" not in names and "libmpi" not in names
    assert re.search("FFTW.*GPL", metadata("sartre-ct")["License"])


def test_the_manuals_examples_run():
    save_data_exchange("scan.h5")
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.S):
        exec(example, names)
    assert Path("slice.png").stat().st_size > 1000
    assert error(names["x"], sartre.phantom("foam", size=32)) < 0.3
    assert names["loss"] < 0.1
    assert error(names["again"], names["cube"]) < 0.3
