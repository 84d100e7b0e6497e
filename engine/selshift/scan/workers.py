"""Map a function over genes, on a local pool of processes or on a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Protocol

from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job

_TASK_SECONDS, _LARGEST_TASK = 1.0, 64
_ATTEMPTS_ALONE = 3
_POLL_SECONDS = 0.2
_MOST_ON_WINDOWS = 61


class WorkerDied(Exception):
    """A task's process ended. It is also the result of an item that kills every worker."""


class Workers(Protocol):
    @property
    def size(self) -> int:
        """How many tasks can run at once, now."""

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future: ...

    def result(self, future: Future) -> Any:
        """Of a finished task, or `WorkerDied`."""

    def close(self) -> None:
        """Abandon whatever is running."""


class LocalPool:
    """Processes that start when first needed, and end with this one however it ends."""

    def __init__(self, size: int) -> None:
        self.size = min(size, _MOST_ON_WINDOWS) if sys.platform == "win32" else size
        self._pool: ProcessPoolExecutor | None = None

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        if self._pool:
            # A pool that breaks while it starts a process may fail on its own closed pipes.
            with suppress(BrokenProcessPool, OSError, ValueError), _ctrl_c_held():
                return self._pool.submit(function, *arguments)
        self.close()
        context = multiprocessing.get_context("spawn")  # A fork would copy the window's threads.
        self._lifeline = context.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(self.size, context, _follow, (self._lifeline[0],))
        with _ctrl_c_held():
            return self._pool.submit(function, *arguments)

    def result(self, future: Future) -> Any:
        if future.cancelled() or isinstance(future.exception(), BrokenProcessPool):
            raise WorkerDied
        return future.result()

    def close(self) -> None:
        if self._pool:
            self._lifeline[1].close()
            self._pool.shutdown()
            self._lifeline[0].close()
            self._pool = None


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A process started meanwhile inherits this, so Ctrl-C cannot break into its imports."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _follow(lifeline: Any) -> None:
    def end_when_cut() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_when_cut, daemon=True).start()


class Cluster:
    """The workers of a Dask scheduler that the user started. Nothing here listens on a port."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise SelShiftError("A cluster needs Dask: pip install 'selshift[cluster]'.") from None
        self._address, self._killed = address, distributed.KilledWorker
        try:
            self._client = distributed.Client(address, set_as_default=False, timeout=10)
        except Exception as error:  # Dask has many, for addresses, timeouts and certificates.
            raise SelShiftError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
        self._executor = self._client.get_executor(pure=False)
        self._size, self._counted = 0, -float("inf")
        logging.getLogger("distributed.client").addFilter(self._is_no_error)

    def _is_no_error(self, record: logging.LogRecord) -> bool:
        """Dask logs tracebacks when the scheduler goes, and `_lost` says that better."""
        return record.levelno < logging.ERROR

    @property
    def size(self) -> int:
        if time.monotonic() - self._counted > _TASK_SECONDS:
            try:
                self._size = sum(self._client.nthreads().values())
            except Exception as error:
                raise self._lost() from error
            self._counted = time.monotonic()
        return self._size

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        if self._client.status != "running":
            raise self._lost()
        return self._executor.submit(function, *arguments)

    def result(self, future: Future) -> Any:
        if future.cancelled() or self._client.status != "running":
            raise self._lost()
        error = future.exception()
        if isinstance(error, self._killed):
            raise WorkerDied
        if error and not isinstance(error, SelShiftError):
            raise SelShiftError(
                f"A worker could not run its task ({type(error).__name__}: {error}). Install the "
                "same SelShift for every worker."
            ) from error
        return future.result()

    def close(self) -> None:
        self._client.close()
        logging.getLogger("distributed.client").removeFilter(self._is_no_error)

    def _lost(self) -> SelShiftError:
        return SelShiftError(
            f"Lost the Dask scheduler at {self._address}. The finished genes are kept: run the "
            "scan again to go on."
        )


def spread(
    workers: Workers, function: Callable[[Any], Any], items: Sequence[Any], job: Job
) -> list[Any]:
    """Each item's result, in order. An error in `function` ends it all.

    Items travel in batches of about a second's work. A death could be the fault of any item that
    was running, so each of those runs again by itself; one that keeps killing gets `WorkerDied`.
    """
    results: dict[int, Any] = {}
    running: dict[Future, range] = {}
    suspects: list[int] = []
    sent, size = 0, 1
    while len(results) < len(items):
        width = workers.size
        job.part(0, 1, None if width else "Waiting for workers").report(len(results) / len(items))
        if suspects and not running:
            index = suspects.pop()
            results[index] = _alone(workers, function, items[index], job)
            continue
        room = 2 * max(width, 1)
        while sent < len(items) and not suspects and len(running) < room:
            stop = sent + max(1, min(size, (len(items) - sent) // room))
            running[workers.submit(_run_batch, function, items[sent:stop])] = range(sent, stop)
            sent = stop
        for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
            batch = running.pop(future)
            try:
                found, seconds = workers.result(future)
            except WorkerDied:
                suspects += batch
                continue
            results.update(zip(batch, found, strict=True))
            fitting = int(_TASK_SECONDS * len(batch) / max(seconds, 1e-6))
            size = min(2 * size, fitting, _LARGEST_TASK) or 1
    job.report(1)
    return [results[index] for index in range(len(items))]


def _run_batch(function: Callable[[Any], Any], batch: Sequence[Any]) -> tuple[list[Any], float]:
    start = time.perf_counter()
    return [function(item) for item in batch], time.perf_counter() - start


def _alone(workers: Workers, function: Callable[[Any], Any], item: Any, job: Job) -> Any:
    def survives(batch: list[Any]) -> list[Any] | None:
        for _ in range(_ATTEMPTS_ALONE):
            future = workers.submit(_run_batch, function, batch)
            while not wait([future], _POLL_SECONDS).done:
                job.check()
            with suppress(WorkerDied):
                return workers.result(future)[0]
        return None

    if results := survives([item]):
        return results[0]
    if survives([]) is None:
        raise SelShiftError(
            "The worker processes end as soon as they start. In a script, start the scan under "
            'if __name__ == "__main__":'
        )
    return WorkerDied()
