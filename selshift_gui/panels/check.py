"""The frame of the dialogs that put one method's result to a test."""

from collections.abc import Callable
from functools import partial
from typing import Any

from selshift.analysis.analysis import Analysis, Run
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift_gui.dialog import Dialog
from selshift_gui.fields import method_choice
from selshift_gui.plan import Plan, is_calibrated
from selshift_gui.session import Session
from selshift_gui.warmup import EVIDENCE


class CheckDialog(Dialog):
    """What it shows always belongs to the method that is chosen."""

    def __init__(self, session: Session, title: str, introduction: str) -> None:
        super().__init__(session.window, title, introduction, "Run")
        self._session = session
        self._found: dict[Run, Any] = {}
        findings = session.findings
        self.method = self.add_field("Method", method_choice(findings.tracks, findings.method))
        self.method.currentIndexChanged.connect(self._refresh)
        findings.results_changed.connect(self._refresh)
        self.setMinimumWidth(720)

    def check(self, analysis: Analysis, method: str) -> Callable[[Job], Any]:
        """Read the fields, and give the work to do."""
        raise NotImplementedError

    def recorded(self, analysis: Analysis, method: str, found: Any) -> Run:
        """The method's run, with whatever is to be kept of the check."""
        return analysis.runs[method]

    def describe(self, method: str, found: Any) -> None:
        """`found` is None if this run has not been checked here."""
        raise NotImplementedError

    def perform(self) -> None:
        analysis, method = self._session.document.analysis, self.method.currentData()
        if changed := analysis.staleness(method):
            raise SelShiftError(f"The {changed} has changed since this method ran. Run it again.")
        run, warmup = analysis.runs[method], self._session.warmup
        check, plan = self.check(analysis, method), Plan((method,), calibrate=is_calibrated(run))

        def work(job: Job) -> Any:
            warmup.wait(job, *plan.steps, EVIDENCE)
            return check(job)

        self.run("Starting", work, partial(self._on_checked, method, run), seed=run.seed)

    def _on_checked(self, method: str, run: Run, found: Any) -> None:
        document = self._session.document
        if document.analysis.runs[method] is not run:
            self.problem.say(
                "The method has run again meanwhile. Press Run to check its new result."
            )
            return
        kept = self.recorded(document.analysis, method, found)
        self._found[kept] = found
        document.add_runs({method: kept})
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            method = self.method.currentData()
            self.describe(method, self._found.get(self._session.document.analysis.runs[method]))
            self.fit()
