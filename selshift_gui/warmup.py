"""Compiles the kernels while the user is still choosing files.

numba's compiler holds the GIL for long stretches, which would freeze the window. So a child process
fills the cache on disk, and the window only loads from it.
"""

import contextlib
import multiprocessing
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from multiprocessing.connection import Connection

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.analysis.branch_lengths import fit_branch_lengths
from selshift.analysis.detection import detect
from selshift.analysis.evidence import site_evidence
from selshift.analysis.examples import example
from selshift.data.dataset import Dataset
from selshift.data.tree_edits import prune
from selshift.detectors.registry import DEFAULT_METHODS, DETECTORS
from selshift.runtime.job import Job
from selshift.simulation import simulate

EVIDENCE, SIMULATION, BRANCH_LENGTHS = "evidence", "simulation", "branch lengths"
_LOADED_AHEAD = (*DEFAULT_METHODS, EVIDENCE)


class Warmup:
    """Until it is started, nothing waits for it."""

    def __init__(self) -> None:
        self._pending: set[str] = set()
        self._thread: threading.Thread | None = None
        self._job = Job(threads=1)
        self._progress = threading.Condition()

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        receiver, sender = context.Pipe(duplex=False)
        self._process = context.Process(target=_compile, args=(sender,), daemon=True)
        self._process.start()
        sender.close()
        self._pending = set(_steps())
        self._thread = threading.Thread(target=self._follow, args=(receiver,))
        self._thread.start()

    def wait(self, job: Job, *steps: str) -> None:
        """Wait, on a worker's thread, until these methods or other steps are compiled."""
        with self._progress:
            while self._pending.intersection(steps):
                job.check()
                self._progress.wait(0.1)

    def is_ready(self, *steps: str) -> bool:
        return not self._pending.intersection(steps)

    def close(self) -> None:
        if self._thread:
            self._job.cancel()
            self._process.terminate()
            self._thread.join()
            self._process.join()

    def _follow(self, receiver: Connection) -> None:
        # Whatever fails here fails again when the user asks for it, and is reported then.
        with receiver, contextlib.suppress(Exception):
            while True:
                name = receiver.recv()
                self._finish(name)
                if name == _LOADED_AHEAD[-1]:
                    for step in _LOADED_AHEAD:
                        _steps()[step](self._job)
        self._finish(*self._pending)

    def _finish(self, *steps: str) -> None:
        with self._progress:
            self._pending = self._pending.difference(steps)
            self._progress.notify_all()


def _compile(sender: Connection) -> None:
    with contextlib.suppress(Exception, KeyboardInterrupt):
        for name, step in _steps().items():
            step(Job(threads=1))
            sender.send(name)


def _steps() -> dict[str, Callable[[Job], object]]:
    """In the order in which users need them."""
    methods = {name: partial(_run, name) for name in DETECTORS}
    others = {EVIDENCE: _explain, BRANCH_LENGTHS: _fit, SIMULATION: _simulate}
    return {**{name: methods[name] for name in DEFAULT_METHODS}, **others, **methods}


@cache
def _sample() -> Dataset:
    whole = example()
    small = whole.edited(prune(whole.tree, np.arange(whole.tree.num_tips) % 4 == 0))
    return replace(small, alignment=small.alignment.with_sites(slice(24)), true_shifts=None)


def _run(method: str, job: Job) -> object:
    return detect(_sample(), method, job=job)


def _explain(job: Job) -> object:
    return site_evidence(Analysis(_sample()), 1, job=job)


def _fit(job: Job) -> object:
    return fit_branch_lengths(_sample(), job=job)


def _simulate(job: Job) -> object:
    return simulate(_sample().tree, _sample().painting, 4, 4, oracle=True, job=job)
