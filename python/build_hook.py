"""Has make build the libraries and the command, and adds them to the wheel."""

import os
import subprocess
import sysconfig
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NativeFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("e3sym holds compiled libraries: install it without --editable")
        build = os.environ.get("E3SYM_BUILD", "build")
        command = ["make", "-s", f"-j{os.cpu_count()}", f"BUILD={build}", "wheel-files"]
        if subprocess.run(command, cwd=self.root).returncode:
            raise RuntimeError("the C build failed: `make setup` installs the packages it needs")
        files = os.path.join(self.root, build, "hosts", "native")
        build_data["force_include"][os.path.join(files, "lib")] = "e3sym/lib"
        build_data["shared_scripts"][os.path.join(files, "e3sym")] = "e3sym"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
