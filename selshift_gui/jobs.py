"""Slow work on other threads, with its progress, results and errors brought back to the window."""

import os
import sys
import threading
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from selshift.runtime.errors import Cancelled
from selshift.runtime.job import Job, available_cores

_REPORT_EVERY = 0.05  # seconds


@dataclass(eq=False)
class Task:
    """One piece of work. It has no `progress` until it first reports some."""

    title: str
    job: Job = field(init=False)
    thread: threading.Thread = field(init=False)
    essential: bool = False
    stage: str = ""
    progress: float | None = None
    started: float = field(default_factory=time.monotonic)
    reported: float = 0.0
    cancelled: bool = False
    returned: bool = False

    def cancel(self) -> None:
        """Stop the work. None of its results or errors arrive after this."""
        self.cancelled = True
        self.job.cancel()

    @property
    def seconds_spent(self) -> float:
        """What cancelling it would waste."""
        idle = self.progress is None or self.cancelled or self.returned
        return 0 if idle else time.monotonic() - self.started

    @property
    def seconds_left(self) -> float | None:
        elapsed = self.seconds_spent
        if elapsed < 2 or not self.progress or self.progress < 0.02:
            return None
        return elapsed * (1 - self.progress) / self.progress


class Runner(QObject):
    """Starts tasks, and calls back on the window's thread."""

    changed = Signal()
    failed = Signal(object)
    _call = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.tasks: list[Task] = []
        self.closed = False
        self._call.connect(self._on_call, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> list[Task]:
        return [task for task in self.tasks if not task.cancelled]

    @property
    def current(self) -> Task | None:
        return next(reversed(self.running), None)

    def start(
        self,
        title: str,
        work: Callable[[Job], Any],
        done: Callable[[Any], object],
        *,
        failed: Callable[[Exception], object] | None = None,
        threads: int | None = None,
        seed: int = 1,
        essential: bool = False,
    ) -> Task:
        """Give `done` the result of `work`, or each result if `work` is a generator.

        `work` must not touch widgets. Its error goes to `failed`, or else to the signal.
        An `essential` task, such as writing a file, is finished even if the window closes.
        """
        task = Task(title, essential=essential)
        task.job = Job(threads or available_cores(), seed, partial(self._report, task))
        arguments = (task, work, done, failed or self.failed.emit)
        task.thread = threading.Thread(target=self._work, args=arguments, name="selshift-task")
        self.tasks.append(task)
        task.thread.start()
        self.changed.emit()
        return task

    def cancel(self, *tasks: Task) -> None:
        """These tasks, or else all that are not essential."""
        for task in tasks or [task for task in self.tasks if not task.essential]:
            task.cancel()
        self.changed.emit()

    def close(self) -> None:
        """Cancel, and wait for the threads to end."""
        self.closed = True
        self.cancel()
        for task in self.tasks:
            task.thread.join()

    def abandon(self) -> None:
        """Cancel without waiting. The outermost parent keeps the runner until its threads end."""
        self.closed = True
        self.cancel()
        while self.tasks and (parent := self.parent()) and (outer := parent.parent()):
            self.setParent(outer)
        self.changed.connect(self._end_if_idle)

    def _end_if_idle(self) -> None:
        if not self.tasks:
            self.deleteLater()

    def _work(
        self,
        task: Task,
        work: Callable[[Job], Any],
        done: Callable[[Any], object],
        failed: Callable[[Exception], object],
    ) -> None:
        def deliver(receiver: Callable[[Any], object], value: object) -> None:
            self._call.emit(lambda: task.cancelled or receiver(value))

        if sys.platform == "linux":
            os.nice(5)  # Only for this thread and those it starts, so that drawing goes first.
        try:
            result = work(task.job)
            task.returned = not isinstance(result, Generator)
            for each in [result] if task.returned else result:
                deliver(done, each)
        except Cancelled:
            pass
        except Exception as error:
            deliver(failed, error)
        finally:
            self._call.emit(partial(self._finish, task))

    def _report(self, task: Task, stage: str, progress: float) -> None:
        now, is_new = time.monotonic(), stage != task.stage
        if task.progress is None:
            task.started = now  # Waiting for the compiler says nothing about the time left.
        task.stage, task.progress = stage, progress
        if is_new or now - task.reported > _REPORT_EVERY:
            task.reported = now
            self._call.emit(self.changed.emit)

    def _finish(self, task: Task) -> None:
        task.thread.join()
        self.tasks.remove(task)
        self.changed.emit()

    def _on_call(self, function: Callable[[], object]) -> None:
        function()


class Latest(QObject):
    """Computes one thing at a time in the background, and only for the latest request."""

    def __init__(self, runner: Runner, done: Callable[[Any], object], title: str = "") -> None:
        super().__init__(runner)
        self._runner, self._done, self._title = runner, done, title
        self._task: Task | None = None
        self._waiting: Callable[[Job], Any] | None = None
        runner.changed.connect(self._start_next)

    def request(self, work: Callable[[Job], Any]) -> None:
        self._waiting = work
        if self._task:
            self._task.cancel()
        self._start_next()

    def _start_next(self) -> None:
        if self._waiting and self._task not in self._runner.tasks and not self._runner.closed:
            work, self._waiting = self._waiting, None
            self._task = self._runner.start(self._title, work, self._done, threads=1)
