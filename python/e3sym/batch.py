"""Detection of many files, on local threads or on a Dask cluster."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import queue
import threading
import time
import traceback
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np

from ._callbacks import Callbacks
from ._inputs import as_shape
from ._native import Path, core
from ._raster import as_raster
from ._reading import is_path, with_folders_opened
from ._system import usable_cores
from .detection import detect
from .errors import Error, naming
from .model import as_model
from .options import Options, c_options

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._journal import Record

_FILES_A_TASK = 16  # since a Dask task costs about as much as a detection
_LEAST_TASKS = 256  # so that a short list still spreads over the workers
_MOST_PENDING_TASKS = 4096


def _detect_file(path: str, options: Options) -> Record:
    try:
        start = time.perf_counter()
        shape = as_raster(path, options) or as_shape(path, options, whole=False)
        read = time.perf_counter()
        rest: Any = {k: v for k, v in options.items() if k not in ("weights", "labels")}
        record = detect(shape, **rest).to_dict()
        return {**record, "seconds": {"read": read - start, "detect": time.perf_counter() - read}}
    except Error as error:
        return {"error": naming(path, error)}


def _detect_files(paths: list[str], options: Options) -> list[Record]:
    return [_detect_file(path, options) for path in paths]


def _lost_its_worker(error: BaseException | None) -> bool:
    """Dask's executor fails in its own code on a result whose worker dies as it is fetched."""
    if isinstance(error, (AttributeError, ValueError)):
        return traceback.extract_tb(error.__traceback__)[-1].name == "_cascade_future"
    return type(error).__name__ == "KilledWorker"


def _outcomes(
    executor: Executor, tasks: Iterable[list[str]], options: Options
) -> Iterator[tuple[list[str], list[Record] | None]]:
    """Each task as it ends, with its records, or with None if workers kept dying on it."""
    waiting = deque(tasks)
    pending: dict[Future[list[Record]], list[str]] = {}
    done: queue.SimpleQueue[Future[list[Record]]] = queue.SimpleQueue()
    try:
        while waiting or pending:
            while waiting and len(pending) < _MOST_PENDING_TASKS and done.empty():
                future = executor.submit(_detect_files, waiting[0], options)
                pending[future] = waiting.popleft()
                future.add_done_callback(done.put)
            future = done.get()
            killed = _lost_its_worker(future.exception())
            yield pending.pop(future), None if killed else future.result()
    finally:
        for future in pending:
            future.cancel()


def _finished(
    executor: Executor, paths: list[str], size: int, options: Options
) -> Generator[tuple[str, Record], None, None]:
    suspects = []
    tasks = (paths[first : first + size] for first in range(0, len(paths), size))
    for task, records in _outcomes(executor, tasks, options):
        if records is None:
            suspects += task
        else:
            yield from zip(task, records)
    # Dask blames every task that a dead worker held, so each of those files runs again alone.
    for path in suspects:
        for _, records in _outcomes(executor, [[path]], options):
            yield path, records[0] if records else {"error": f"{path}: its workers died"}


@contextlib.contextmanager
def _started(
    client: Any, paths: list[str], options: Options
) -> Iterator[Iterator[tuple[str, Record]]]:
    with contextlib.ExitStack() as stack:
        executor: Executor
        if client is None:
            cores = options.get("threads") or usable_cores()
            executor, size = stack.enter_context(ThreadPoolExecutor(cores)), 1
            stop = threading.Event()
            stack.callback(stop.set)
            threads = max(1, cores // max(1, len(paths)))
            options = {**options, "threads": threads, "progress": lambda *_: stop.is_set()}
        else:
            executor = client if isinstance(client, Executor) else client.get_executor(pure=False)
            size = max(1, min(_FILES_A_TASK, len(paths) // _LEAST_TASKS))
            options = {**options, "threads": options.get("threads") or 1}
        results = _finished(executor, paths, size, options)
        yield stack.enter_context(contextlib.closing(results))


def _settings(options: Options) -> dict[str, Any]:
    """The options that a result depends on, as they read back from JSON."""
    chosen = {k: v for k, v in options.items() if v is not None and k != "threads"}
    model = as_model(options.get("model"))
    if model:
        chosen["model"] = hashlib.sha256(model.to_bytes()).hexdigest()[:16]
    return dict(json.loads(json.dumps(chosen, default=lambda x: np.asarray(x).tolist())))


def detect_many(
    paths: Path | Iterable[Path],
    out: Path | TextIO | None = None,
    *,
    client: Any = None,
    retry_failed: bool = False,
    bar: bool | None = None,
    **options: Unpack[Options],
) -> list[Record]:
    """Detects in files and folders, and returns a dict for each file, in the order given.

    A file that fails gets {"file", "error"}. Each dict also goes to `out` as a line of JSON, as
    soon as it is ready. Where `out` is a path, the files that it already holds are not run again.

    `client` is a dask.distributed.Client or a concurrent.futures.Executor, whose workers see the
    same paths. Without one, local threads do the work. `bar` forces the progress bar on or off.
    """
    from tqdm.auto import tqdm  # which hosts that only take arrays may lack

    from ._journal import Journal, line_of

    if options.pop("progress", None) is not None:
        raise TypeError("detect_many takes no progress callback: see `bar` and `out`")
    options["model"] = as_model(options.get("model"))
    # A region is checked with each file, whose dimensions it must have.
    core.options_check(c_options({**options, "only": None, "exclude": None}, Callbacks()))
    settings = _settings(options)
    given: dict[str, str] = {}
    for path in with_folders_opened(paths):
        given.setdefault(os.path.abspath(os.fsdecode(path)), os.fsdecode(path))

    with contextlib.ExitStack() as stack:
        records: dict[str, Record] = {}
        stream: Any = out
        if is_path(out):
            stream = stack.enter_context(
                contextlib.closing(Journal(stream, settings, retry_failed))
            )
            records = stream.records
        left = [path for path in given if path not in records]
        results = stack.enter_context(_started(client, left, options))
        hidden = None if bar is None else not bar
        done = len(given) - len(left)
        for path, found in tqdm(
            results, total=len(given), initial=done, unit="file", disable=hidden
        ):
            records[path] = {"file": given[path], **found}
            if settings:
                records[path]["options"] = settings
            if stream is not None:
                stream.write(line_of(records[path]))
                stream.flush()
    return [records[path] for path in given]
