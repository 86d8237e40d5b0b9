"""Builds the library, the program and the keywords with make, and puts them in the wheel."""

import os
import subprocess
import sysconfig
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUILD = "build/wheel"


class MakeHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("Sartre cannot be installed as editable; leave out -e")
        products = {
            f"{BUILD}/libsartre.so.{self.metadata.version}": "sartre/libsartre.so",
            f"{BUILD}/sartre": "sartre/program",
            f"{BUILD}/keywords.py": "sartre/_keywords.py",
        }
        flags = os.environ.get("CFLAGS", "-O2")
        make = ["make", f"-j{os.cpu_count()}", f"BUILD={BUILD}", "MPI=none", f"CFLAGS={flags}"]
        if subprocess.run([*make, *products], cwd=self.root, check=False).returncode != 0:
            raise RuntimeError(
                "Sartre's C library did not build. On Debian or Ubuntu, `make deps` in a checkout "
                "installs what it needs; docs/install.md lists that for other systems."
            )
        build_data["force_include"].update(products)
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
