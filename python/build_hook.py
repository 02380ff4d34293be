"""Adds the libraries and the command to the wheel, and has make build them if it must."""

import os
import shutil
import subprocess
import sysconfig
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NativeFiles(BuildHookInterface):
    def _make(self) -> str:
        build = os.environ.get("E3SYM_BUILD", "build")
        make = shutil.which("gmake") or "make"  # macOS's own is too old
        command = [make, "-s", f"-j{os.cpu_count()}", f"BUILD={build}", "wheel-files"]
        if subprocess.run(command, cwd=self.root).returncode:
            raise RuntimeError("the C build failed: `make setup` installs the packages it needs")
        return os.path.join(self.root, build, "hosts", "native")

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """`make wheel` names a folder that it has filled, and the platform that it is for."""
        if version == "editable":
            raise RuntimeError("e3sym holds compiled libraries: install it without --editable")
        files = os.environ.get("E3SYM_WHEEL_FILES") or self._make()
        platform = os.environ.get("E3SYM_WHEEL_PLATFORM") or sysconfig.get_platform()
        build_data["force_include"][os.path.join(files, "lib")] = "e3sym/lib"
        for name in os.listdir(os.path.join(files, "bin")):
            build_data["shared_scripts"][os.path.join(files, "bin", name)] = name
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + platform.replace("-", "_").replace(".", "_")
