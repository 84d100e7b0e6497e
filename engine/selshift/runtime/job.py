"""How a computation runs: its threads, its seed, its progress and its cancellation."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from selshift.runtime.errors import Cancelled, SelShiftError

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 1024


def available_cores() -> int:
    """The cores that this process may use, which on a cluster is fewer than the machine has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Job:
    """Passed to everything slow.

    Attributes:
        threads: How many threads may compute. Results never depend on it.
        seed: The source of all randomness.
        on_progress: Called with the current stage and the share of the whole job that is done.
        stop_flag: Its one element turns true on cancelling, for long kernels to watch.
    """

    threads: int = field(default_factory=available_cores)
    seed: int = 1
    on_progress: Callable[[str, float], None] | None = None
    _stage: str = ""
    _span: tuple[float, float] = (0.0, 1.0)
    stop_flag: np.ndarray = field(default_factory=lambda: np.zeros(1, bool), compare=False)

    def __post_init__(self) -> None:
        if not 1 <= self.threads <= MAX_THREADS:
            raise SelShiftError(
                f"The number of threads must be from 1 to {MAX_THREADS}, not {self.threads}."
            )
        if self.seed < 0:
            raise SelShiftError(f"The seed must be zero or more, not {self.seed}.")

    def cancel(self) -> None:
        """Make the job raise `Cancelled` at its next check. Safe from any thread."""
        self.stop_flag[0] = True

    def check(self) -> None:
        if self.stop_flag[0]:
            raise Cancelled

    def report(self, done: float) -> None:
        """Say what share of this part of the job is done, and stop here if it was cancelled."""
        self.check()
        if self.on_progress:
            self.on_progress(self._stage, self._overall(done))

    def part(self, start: float, stop: float, stage: str | None = None) -> "Job":
        """The same job, reporting its progress within `start` to `stop` of this one's."""
        span = (self._overall(start), self._overall(stop))
        return replace(self, _stage=stage or self._stage, _span=span)

    def parts(self, count: int) -> list["Job"]:
        """That many equal parts, one after another."""
        return [self.part(index / count, (index + 1) / count) for index in range(count)]

    def inner(self) -> "Job":
        """A silent, one-thread job for work inside `map`. It is cancelled with this one."""
        return replace(self, threads=1, on_progress=None)

    def random(self, *stream: int) -> np.random.Generator:
        """A generator that depends only on the seed and `stream`, such as a block's number."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=stream))

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Apply `function` to the items on the job's threads, keeping their order.

        Cancellation is checked between items, so each should take well under a second.
        """

        def checked(item: Item) -> Result:
            self.check()
            return function(item)

        results: list[Result] = []
        pool = ThreadPoolExecutor(self.threads, thread_name_prefix="selshift")
        apply = pool.map if self.threads > 1 and len(items) > 1 else map
        with single_blas_thread():
            try:
                for result in apply(checked, items):
                    results.append(result)
                    self.report(len(results) / len(items))
            finally:
                pool.shutdown(cancel_futures=True)
        return results

    def _overall(self, done: float) -> float:
        start, stop = self._span
        return start + done * (stop - start)


@cache
def _blas_libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class _BlasLimit:
    """Counts its users, because the limit is process-wide and jobs overlap."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit = _blas_libraries().limit(limits=1)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.restore_original_limits()


# BLAS's own threads stall when they compete with ours.
single_blas_thread = _BlasLimit()
