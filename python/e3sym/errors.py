"""One exception for each status of the C library."""


class Error(Exception):
    """The base of all that the library raises."""


class ArgumentError(Error, ValueError):
    """The call itself is wrong."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""


class ShapeError(Error, ValueError):
    """The shape has no answer, as when all its points are equal."""


class LimitError(Error, ValueError):
    """The input is past a stated limit."""


class FileError(Error, OSError):
    """A file cannot be opened, read or written."""


class FormatError(Error, ValueError):
    """A file is damaged, or of an unknown format."""


class CancelledError(Error):
    """A callback asked to stop."""


class NoSymmetryError(Error, ValueError):
    """An operation needs a symmetry that the shape lacks."""


BY_STATUS: dict[int, type[Error]] = {
    1: ArgumentError,
    2: OutOfMemoryError,
    3: ShapeError,
    4: LimitError,
    5: FileError,
    6: FormatError,
    7: CancelledError,
    8: NoSymmetryError,
}


def naming(path: str, error: Exception) -> str:
    """The message, starting with the file's name. Only the readers' own messages have it."""
    return str(error) if str(error).startswith(f"{path}:") else f"{path}: {error}"
