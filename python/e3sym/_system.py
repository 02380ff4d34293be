"""What differs between Linux, macOS and Windows."""

from __future__ import annotations

import errno
import os
import sys
from typing import BinaryIO

_LIBRARY_NAMES = {"win32": "{}.dll", "darwin": "lib{}.0.dylib"}


def library_path(name: str) -> str:
    """The package's own shared library, such as "e3sym-io"."""
    file = _LIBRARY_NAMES.get(sys.platform, "lib{}.so.0").format(name)
    return os.path.join(os.path.dirname(os.path.abspath(__file__)), "lib", file)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def lock(file: BinaryIO) -> None:
    """Until it is closed. Raises BlockingIOError or PermissionError if another process has it."""
    if sys.platform == "win32":
        import msvcrt

        # No other process could read a locked byte, so it is one far past the end.
        file.seek(2**31 - 2)
        try:
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        except OSError as error:  # Wine sets no number, and EINVAL is a file system without locks
            raise error if error.errno == errno.EINVAL else BlockingIOError() from None
        finally:
            file.seek(0, os.SEEK_END)
    else:
        import fcntl

        # A POSIX lock, unlike flock, is not inherited by worker processes.
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
