"""The methods that are running on the open document."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QObject, Signal

from selshift.analysis.analysis import Run
from selshift.analysis.detection import run_methods
from selshift.data.dataset import Dataset
from selshift.data.notice import counted
from selshift.detectors.registry import DETECTORS
from selshift.runtime.job import Job
from selshift_gui.jobs import Task
from selshift_gui.plan import Plan
from selshift_gui.session import Session
from selshift_gui.warmup import SIGMOID


@dataclass(eq=False)
class _Request:
    """`owed` has the methods that have neither finished nor been asked for again."""

    plan: Plan
    dataset: Dataset
    owed: set[str]
    task: Task = field(init=False)
    finished: list[str] = field(default_factory=list)


class Runs(QObject):
    """Runs go side by side, so a quick one never waits for a slow one, or throws it away.

    A method's latest request is the one whose result is kept. `led` names the first method of a
    plan, when its result has arrived.
    """

    changed = Signal()
    led = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session.document)
        self._session = session
        self._requests: list[_Request] = []
        session.runner.changed.connect(self._forget_ended)

    @property
    def tasks(self) -> list[Task]:
        return [request.task for request in self._requests]

    def is_running(self, plan: Plan) -> bool:
        dataset = self._session.document.dataset
        return any(each.plan == plan and each.dataset is dataset for each in self._requests)

    def start(self, plan: Plan) -> None:
        warmup, dataset = self._session.warmup, self._session.document.dataset
        plan.check(dataset)
        if self.is_running(plan):
            return

        def work(job: Job) -> Iterator[tuple[str, Run]]:
            for task in ending:  # Two copies of a large run might not fit in memory.
                task.thread.join()
            warmup.wait(job, *plan.steps, *[SIGMOID] * bool(dataset.gradient))
            options = plan.options_in_use
            return run_methods(
                dataset, plan.methods, options=options, calibrate=plan.calibrate, job=job
            )

        for earlier in self._requests:
            earlier.owed -= set(plan.methods)
            if not earlier.owed:
                earlier.task.cancel()
        ending = [task for task in self.tasks if task.cancelled]
        request = _Request(plan, dataset, set(plan.methods))
        request.task = self._session.runner.start(
            "Starting" if warmup.is_ready(*plan.steps) else "Preparing for this computer",
            work,
            partial(self._on_result, request),
            threads=plan.threads,
            seed=plan.seed,
        )
        self._requests.append(request)
        self.changed.emit()

    def stop(self) -> None:
        if self.tasks:
            self._session.runner.cancel(*self.tasks)

    def _on_result(self, request: _Request, result: tuple[str, Run]) -> None:
        (method, run), document = result, self._session.document
        if method not in request.owed:
            return
        request.owed.remove(method)
        request.finished.append(method)
        if not request.owed:
            request.task.cancel()
        document.add_runs({method: run})
        found = (
            f"{DETECTORS[name].title}: {counted(len(document.analysis.hits(name)), 'hit')}"
            for name in request.finished
            if name in document.analysis.runs
        )
        self._session.say("  ·  ".join(found))
        if method == request.plan.methods[0]:
            self.led.emit(method)

    def _forget_ended(self) -> None:
        running = self._session.runner.running
        requests = [request for request in self._requests if request.task in running]
        if requests != self._requests:
            self._requests = requests
            self.changed.emit()
