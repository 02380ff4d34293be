"""The weights of the E3Sym encoders."""

from __future__ import annotations

import os
import pathlib
import tempfile
from typing import Any

from ._native import Handle, Path, core, text


class Model:
    """Read-only weights, from `train` or from a file. Threads may share one, and it pickles."""

    def __init__(self, handle: Handle) -> None:
        self._as_parameter_ = handle

    @classmethod
    def load(cls, path: Path) -> Model:
        handle = Handle(core.model_free)
        core.model_load(text(path), handle.out)
        return cls(handle)

    @classmethod
    def from_bytes(cls, data: bytes) -> Model:
        handle = Handle(core.model_free)
        core.model_from_bytes(bytes(data), len(data), handle.out)
        return cls(handle)

    def save(self, path: Path) -> None:
        core.model_save(self, text(path))

    def to_bytes(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "model")
            self.save(path)
            return pathlib.Path(path).read_bytes()

    def __reduce__(self) -> tuple[Any, ...]:
        return Model.from_bytes, (self.to_bytes(),)


def as_model(given: Model | Path | None) -> Model | None:
    return given if given is None or isinstance(given, Model) else Model.load(given)
