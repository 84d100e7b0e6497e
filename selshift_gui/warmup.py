"""Compiles the kernels while the user is still choosing files.

numba's compiler holds the GIL, which would make the window stutter. So child processes fill the
cache on disk, once for each installation, and the window only loads from it.
"""

import hashlib
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.analysis.branch_lengths import fit_branch_lengths
from selshift.analysis.detection import detect
from selshift.analysis.evidence import site_evidence
from selshift.analysis.examples import example
from selshift.analysis.tree_inference import infer_tree
from selshift.data.dataset import Dataset
from selshift.data.tree_edits import prune
from selshift.detectors.registry import DEFAULT_METHODS, DETECTORS
from selshift.runtime.job import Job, available_cores
from selshift.simulation import simulate

EVIDENCE, SIMULATION, BRANCH_LENGTHS, TREE = "evidence", "simulation", "branch lengths", "tree"
SIGMOID = "sigmoid"
_FIRST = (*DEFAULT_METHODS, EVIDENCE)


class Warmup:
    """A step is a method's name or one of the above. Until `start`, nothing waits for any.

    Whatever fails here fails again when the user asks for it, and is reported then.
    """

    def __init__(self) -> None:
        self._queue: list[str] = []
        self._pending: set[str] = set()
        self._asked: set[str] = set()
        self._threads: list[threading.Thread] = []
        self._children: list[BaseProcess] = []
        self._job, self._closed = Job(threads=1), False
        self._state = threading.Condition()

    def start(self) -> None:
        self._queue = list(dict.fromkeys([*_FIRST, *_steps()]))
        self._pending = set(self._queue)
        work = [*[self._compile] * min(available_cores(), 2), self._load]
        self._threads = [threading.Thread(target=each, name="selshift-warmup") for each in work]
        for thread in self._threads:
            thread.start()

    def wait(self, job: Job, *steps: str) -> None:
        """On a worker's thread, put these steps first and wait until they are compiled."""
        if job is not self._job:
            self._asked.update(steps)
        with self._state:
            self._queue.sort(key=lambda step: step not in steps)
            while not self.is_ready(*steps):
                job.check()
                self._state.wait(0.1)

    def is_ready(self, *steps: str) -> bool:
        return self._pending.isdisjoint(steps)

    def close(self) -> None:
        self._job.cancel()
        with self._state:
            self._closed = True
            for child in self._children:
                child.terminate()
        for thread in self._threads:
            thread.join()
        for child in self._children:
            child.join()

    def _load(self) -> None:
        """Load what the first run needs, so that it is as quick as later ones."""
        with suppress(Exception):
            self.wait(self._job, *_FIRST)
            for step in _FIRST:
                if step not in self._asked:  # The user's own run is loading it already.
                    _steps()[step](self._job)

    def _compile(self) -> None:
        pipe: Connection | None = None
        while step := self._next_step():
            with suppress(Exception):
                if not receipt(step).exists() and (pipe := pipe or self._new_child()):
                    pipe.send(step)
                    pipe.recv()
            with self._state:
                self._pending.discard(step)
                self._state.notify_all()
        if pipe:
            pipe.close()

    def _next_step(self) -> str | None:
        with self._state:
            return self._queue.pop(0) if self._queue else None

    def _new_child(self) -> Connection | None:
        with self._state:
            if self._closed:
                return None
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            with theirs:
                child = context.Process(target=_serve, args=(theirs,), daemon=True)
                child.start()
            self._children.append(child)
            return ours


def _serve(pipe: Connection) -> None:
    """The child's life, which ends with the window's end of the pipe."""
    if hasattr(os, "nice"):
        os.nice(10)
    with suppress(EOFError, OSError, KeyboardInterrupt):
        while step := pipe.recv():
            with suppress(Exception):
                _steps()[step](Job(threads=1))
                receipt(step).parent.mkdir(parents=True, exist_ok=True)
                receipt(step).touch()
            pipe.send(step)


def receipt(step: str) -> Path:
    """The file that exists once a child has compiled the step."""
    return _receipts() / step


@cache
def _receipts() -> Path:
    """A folder in numba's cache, named after everything that makes it compile again."""
    import numba
    from llvmlite.binding import get_host_cpu_name

    import selshift.runtime.compiler

    sources = sorted(Path(selshift.__file__).parent.rglob("*.py"))
    state = (
        sys.version,
        numba.__version__,
        get_host_cpu_name(),
        [(s, s.stat().st_mtime) for s in sources],
    )
    digest = hashlib.sha256(repr(state).encode()).hexdigest()[:16]
    return Path(numba.config.CACHE_DIR, f"compiled-{digest}")


def _steps() -> dict[str, Callable[[Job], object]]:
    return {
        EVIDENCE: lambda job: site_evidence(Analysis(_sample()), 1, job=job),
        BRANCH_LENGTHS: lambda job: fit_branch_lengths(_sample(), job=job),
        SIMULATION: lambda job: simulate(
            _sample().tree, _sample().painting, 4, 4, oracle=True, job=job
        ),
        TREE: lambda job: infer_tree(_sample(), search="spr", job=job),
        **{name: partial(_run, name) for name in DETECTORS},
        SIGMOID: lambda job: detect(
            simulate(_sample().tree, _sample().painting, 8, 8, "gradient", job=job).dataset, job=job
        ),
    }


def _run(method: str, job: Job) -> Analysis:
    return detect(_sample(), method, job=job)


@cache
def _sample() -> Dataset:
    whole = example()
    small = whole.edited(prune(whole.tree, np.arange(whole.tree.num_tips) % 4 == 0))
    return replace(small, alignment=small.alignment.with_sites(slice(24)), true_shifts=None)
