"""Times a call, and beside it the part that is spent in the C libraries."""

import contextlib
import time
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any
from unittest import mock

SECONDS_A_ROW = 0.4


@contextlib.contextmanager
def _c_clock(e3sym: ModuleType) -> Iterator[list[float]]:
    """Python's callbacks are off meanwhile, since a C program would have none."""
    spent = [0.0]
    real = e3sym._native._raise_failure

    def timed(function: Any) -> Callable[..., None]:
        def in_c(*arguments: Any) -> Any:
            start = time.perf_counter()
            status = function(*arguments)
            spent[0] += time.perf_counter() - start
            return status

        return lambda *arguments: real(in_c, *arguments)

    with contextlib.ExitStack() as stack:
        for library in (e3sym._native.core, e3sym._native.io):
            for name, bound in list(vars(library).items()):
                if getattr(bound, "func", None) is real:
                    stack.enter_context(mock.patch.object(library, name, timed(*bound.args)))
        stack.enter_context(
            mock.patch.object(e3sym._callbacks.Callbacks, "watch", lambda _, struct, __: struct)
        )
        yield spent


def print_heading(title: str, host: str) -> None:
    print(f"\n{title:<44}{'C, ms':>10}{host + ', ms':>14}{'ratio':>8}")


def print_row(e3sym: ModuleType, label: str, run: Callable[[], object]) -> None:
    """Each time is the least of its runs. The two kinds of run take turns."""
    whole, in_c, runs = float("inf"), float("inf"), 0
    end = time.perf_counter() + SECONDS_A_ROW
    while runs < (2 if whole < 1 else 1) or time.perf_counter() < end:
        for _ in range(1 if whole > SECONDS_A_ROW / 10 else 3):
            start = time.perf_counter()
            run()
            whole = min(whole, time.perf_counter() - start)
        with _c_clock(e3sym) as spent:
            for _ in range(1 if whole > SECONDS_A_ROW / 10 else 3):
                spent[0] = 0
                run()
                in_c = min(in_c, spent[0])
        runs += 1
    print(f"  {label:<42}{in_c * 1e3:10.2f}{whole * 1e3:14.2f}{whole / in_c:8.2f}", flush=True)
