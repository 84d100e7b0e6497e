"""The control: how many hits appear with random paintings like the user's?"""

import numpy as np

from selshift.analysis.repainting import (
    DEFAULT_REPAINTINGS,
    MOST_REPAINTINGS,
    Control,
    recorded,
    repainting_control,
)
from selshift.detectors.columns import P_CALIBRATED
from selshift.detectors.registry import DEFAULT_METHODS
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift_gui.dialog import Dialog, choice, whole_number
from selshift_gui.session import Session
from selshift_gui.style.theme import theme
from selshift_gui.views.chart import Series
from selshift_gui.views.outcome import Outcome


class RepaintingDialog(Dialog):
    def __init__(self, session: Session) -> None:
        super().__init__(
            session.window,
            "Repaint at random",
            "Moves the trait to random clades like yours, and repeats the run each time. If that "
            "gives as many hits, their number says nothing about the trait.",
            "Run",
        )
        self._session = session
        titles = {name: track.title for name, track in session.findings.tracks.items()}
        self._method = self.add_field("Method", choice(titles, session.findings.method))
        self.repaintings = self.add_field(
            "Random paintings",
            whole_number(DEFAULT_REPAINTINGS, 1, MOST_REPAINTINGS),
            "Each takes as long as one run. With fewer than 19, p cannot reach 0.05.",
        )
        self.outcome = Outcome("Hits", "Paintings", whole_x=True)
        self.body.addWidget(self.outcome)
        self.setMinimumWidth(720)

    def perform(self) -> None:
        analysis, method = self._session.document.analysis, self._method.currentData()
        if changed := analysis.staleness(method):
            raise SelShiftError(f"The {changed} has changed since this method ran. Run it again.")
        run, repaintings = analysis.runs[method], self.repaintings.value()
        calibrate = P_CALIBRATED.key in run.result.columns

        def work(job: Job) -> Control:
            self._session.warmup.wait(job, method, *DEFAULT_METHODS * calibrate)
            return repainting_control(
                run.dataset,
                method,
                repaintings,
                options=run.result.options,
                fdr=analysis.fdr,
                calibrate=calibrate,
                job=job,
            )

        def done(control: Control) -> None:
            document = self._session.document
            if document.analysis.runs.get(method) is run:
                document.add_runs(recorded(document.analysis, control).runs)
            self._show(control)

        self.run("Repainting", work, done, run.seed)

    def _show(self, control: Control) -> None:
        counts = np.bincount(control.random_hits)
        self.outcome.chart.plot(
            Series("bars", np.arange(len(counts)), counts, "Random", theme().faint),
            Series("line", np.full(2, control.hits), np.array([0, counts.max()]), "Yours"),
        )
        self.outcome.describe(control.sentences())
        self.grow()
