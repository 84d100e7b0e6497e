"""The control: how many hits appear with random paintings like the user's?"""

from collections.abc import Callable

import numpy as np

from selshift.analysis.analysis import Analysis, Run
from selshift.analysis.repainting import (
    DEFAULT_REPAINTINGS,
    MOST_REPAINTINGS,
    Control,
    recorded,
    repainting_control,
)
from selshift.runtime.job import Job
from selshift_gui.fields import whole_number
from selshift_gui.panels.check import CheckDialog
from selshift_gui.plan import is_calibrated
from selshift_gui.session import Session
from selshift_gui.style.theme import theme
from selshift_gui.views.chart import Series
from selshift_gui.views.outcome import Outcome


class RepaintingDialog(CheckDialog):
    def __init__(self, session: Session) -> None:
        super().__init__(
            session,
            "Repaint at random",
            "Moves the trait to random clades like yours, and repeats the run each time. If that "
            "gives as many hits, their number says nothing about the trait.",
        )
        self.repaintings = self.add_field(
            "Random paintings",
            whole_number(DEFAULT_REPAINTINGS, 1, MOST_REPAINTINGS),
            "Each takes as long as one run. With fewer than 19, p cannot reach 0.05.",
        )
        self.outcome = Outcome("Hits", "Paintings", whole_x=True)
        self.body.addWidget(self.outcome)

    def check(self, analysis: Analysis, method: str) -> Callable[[Job], Control]:
        run, repaintings = analysis.runs[method], self.repaintings.value()
        return lambda job: repainting_control(
            run.dataset,
            method,
            repaintings,
            options=run.result.options,
            fdr=analysis.fdr,
            calibrate=is_calibrated(run),
            job=job,
        )

    def recorded(self, analysis: Analysis, method: str, found: Control) -> Run:
        return recorded(analysis, found).runs[method]

    def describe(self, method: str, control: Control | None) -> None:
        if not control:
            self.outcome.hide()
            return
        counts = np.bincount(control.random_hits)
        self.outcome.chart.plot(
            Series("bars", np.arange(len(counts)), counts, "Random", theme().faint),
            Series("line", np.full(2, control.hits), np.array([0, counts.max()]), "Yours"),
        )
        self.outcome.describe(control.sentences())
