"""A JSON Lines file that a batch appends to, and resumes from."""

from __future__ import annotations

import contextlib
import json
import os
from typing import Any

from ._native import Path, io, text
from ._system import lock
from .errors import ArgumentError, FileError, FormatError

Record = dict[str, Any]

_RECORD_START = b'{"file": '


def line_of(record: Record) -> str:
    return json.dumps(record) + "\n"


class Journal:
    """`records` holds what earlier runs wrote, by each file's absolute path."""

    def __init__(self, path: Path, settings: dict[str, Any], forget_failures: bool) -> None:
        self._path = os.fsdecode(path)
        self.records: dict[str, Record] = {}
        self._open()
        try:
            self._resume(settings, forget_failures)
        except BaseException:
            self.close()
            raise

    def _open(self) -> None:
        self._file = open(self._path, "a+b")  # noqa: SIM115
        try:
            lock(self._file)
        except (BlockingIOError, PermissionError):
            self.close()
            raise FileError(f"{self._path}: another run is writing to it") from None
        except OSError:  # as on a cluster's file system that has no locks
            pass

    def _resume(self, settings: dict[str, Any], forget_failures: bool) -> None:
        self._file.seek(0)
        whole = 0
        for number, line in enumerate(self._file, 1):
            if not self._take(line, f"{self._path}: line {number}", settings):
                self._file.truncate(whole)
                break
            whole += len(line)
            if not line.endswith(b"\n"):
                self._file.write(b"\n")
        if forget_failures and any("error" in record for record in self.records.values()):
            self.records = {k: v for k, v in self.records.items() if "error" not in v}
            kept = "".join(map(line_of, self.records.values())).encode()
            self.close()  # Windows does not replace a file that is open
            io.bytes_write(text(self._path), kept, len(kept))
            self._open()

    def _take(self, line: bytes, where: str, settings: dict[str, Any]) -> bool:
        """False for a last line that a kill cut short."""
        if not line.strip():
            return True
        record = None
        with contextlib.suppress(ValueError):
            record = json.loads(line)
        if not (isinstance(record, dict) and isinstance(record.get("file"), str)):
            if not line.endswith(b"\n") and _RECORD_START.startswith(line[: len(_RECORD_START)]):
                return False
            raise FormatError(f"{where}: not a result, so this is no file to add results to")
        if record.get("options", {}) != settings:
            raise ArgumentError(
                f"{where}: made with options {record.get('options', {})}, not {settings}: "
                "write to another file"
            )
        self.records[os.path.abspath(record["file"])] = record
        return True

    def write(self, lines: str) -> None:
        self._file.write(lines.encode())

    def flush(self) -> None:
        self._file.flush()

    def close(self) -> None:
        self._file.close()
