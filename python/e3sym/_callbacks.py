"""Lets Python stop a C call: by Ctrl-C, or by any exception from a callback or a signal handler."""

from __future__ import annotations

import sys
import threading
from typing import Any, Callable, Optional, TypeVar

from . import _structs as c

Progress = Callable[[str, float], Optional[bool]]
_Self = TypeVar("_Self", bound="Callbacks")


class Callbacks:
    """Makes callbacks for the C calls in a `with` block, and raises there what they raised.

    Python runs a pending signal handler as a callback is entered, before any `try` in it. ctypes
    hands that exception to sys.unraisablehook, so the block borrows the hook.
    """

    def __init__(self) -> None:
        self._raised: list[BaseException] = []
        self._gets_signals = threading.current_thread() is threading.main_thread()

    def __enter__(self: _Self) -> _Self:
        if self._gets_signals:
            self._earlier_hook, sys.unraisablehook = sys.unraisablehook, self._catch
        return self

    def __exit__(self, *_: object) -> None:
        if self._gets_signals:
            sys.unraisablehook = self._earlier_hook
        if self._raised:
            raise self._raised.pop() from None

    def _catch(self, event: Any) -> None:
        if "ctypes callback" in (event.err_msg or ""):
            self._raised.append(event.exc_value)
        else:
            self._earlier_hook(event)

    def guarded(self, function: Callable[..., object]) -> Callable[..., bool]:
        """A C callback's body. It cancels if `function` returns True or raises."""

        def callback(_user: int, *arguments: Any) -> bool:
            try:
                return bool(self._raised) or function(*arguments) is True
            except BaseException as exception:
                self._raised.append(exception)
                return True

        return callback

    def watch(self, options: Any, progress: Progress | None) -> Any:
        """Sets the progress callback of an options struct, and returns the struct."""
        if progress is not None:
            report = self.guarded(lambda stage, done: progress(stage.decode(), done))
            options.progress = c.progress_fn(report)
        elif self._gets_signals:
            options.progress = c.progress_fn(lambda _user, _stage, _done: len(self._raised))
        return options
