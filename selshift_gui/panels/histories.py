"""Do the hits stand if the trait's ancestors were other than painted?"""

import numpy as np

from selshift.analysis.analysis import Analysis, Run
from selshift.analysis.histories import (
    DEFAULT_HISTORIES,
    MOST_HISTORIES,
    STEADY,
    average_over_histories,
    history_summary,
)
from selshift.analysis.numbering import site_name
from selshift.detectors.columns import HISTORY_COLUMNS
from selshift.detectors.registry import DETECTORS
from selshift.report.table import format_value
from selshift.runtime.job import Job
from selshift_gui.dialog import Dialog, choice, whole_number
from selshift_gui.session import Session
from selshift_gui.style.theme import theme
from selshift_gui.views.chart import Series
from selshift_gui.views.outcome import Outcome
from selshift_gui.views.text_table import TextTable

_HEADER = "Hit", "Score", "Mean over histories", "5% to 95%", "Hit in"
_MOST_ROWS = 500


class HistoriesDialog(Dialog):
    def __init__(self, session: Session) -> None:
        super().__init__(
            session.window,
            "Uncertain ancestors",
            "Only the tips' traits were observed. This draws histories that could have led to "
            "them, analyses the gene under each, and averages every site's evidence.",
            "Run",
        )
        self._session = session
        titles = {name: DETECTORS[name].title for name in session.findings.tracks}
        self.method = self.add_field("Method", choice(titles, session.findings.method))
        self.count = self.add_field(
            "Histories",
            whole_number(DEFAULT_HISTORIES, 2, MOST_HISTORIES),
            "Each takes up to as long as one run.",
        )
        self.outcome = Outcome("Score as painted", "Mean score")
        self.table: TextTable | None = None
        self.body.addWidget(self.outcome)
        self.setMinimumWidth(720)
        self.method.currentIndexChanged.connect(self._describe)
        self._describe()

    def perform(self) -> None:
        session, method, count = self._session, self.method.currentData(), self.count.value()
        analysis = session.document.analysis

        def work(job: Job) -> Analysis:
            session.warmup.wait(job, method)
            return average_over_histories(analysis, method, count, job=job)

        def done(averaged: Analysis) -> None:
            self._on_averaged(method, analysis.runs[method], averaged.runs[method])

        self.run("Drawing histories", work, done)

    def _on_averaged(self, method: str, before: Run, after: Run) -> None:
        document = self._session.document
        if document.analysis.runs.get(method) is before:  # A newer run must not be overwritten.
            document.add_runs({method: after})
        self._describe()

    def _describe(self) -> None:
        analysis, method = self._session.document.analysis, self.method.currentData()
        if self.table:
            self.table.hide()
            self.table.deleteLater()
            self.table = None
        if not (summary := history_summary(analysis[method])):
            self.outcome.hide()
            return
        columns, hits = analysis[method].columns, analysis.hits(method) - 1
        score, (mean, low, high, share) = (
            columns["score"],
            (columns[c.key] for c in HISTORY_COLUMNS),
        )
        others, steady = np.setdiff1d(np.flatnonzero(~np.isnan(mean)), hits), share[hits] >= STEADY
        equal = np.array([np.fmin.reduce(score, initial=0), np.fmax.reduce(score, initial=1)])
        self.outcome.chart.plot(
            Series("dashes", equal, equal, colour=theme().faint),
            Series("dots", score[others], mean[others], colour=theme().faint),
            Series("dots", score[hits[steady]], mean[hits[steady]], "Steady hit"),
            Series("dots", score[hits[~steady]], mean[hits[~steady]], "Unsteady", theme().warning),
        )
        self.outcome.describe(
            [
                *summary.replace(". ", ".\n").splitlines(),
                "The table of sites has these columns too.",
            ]
        )
        rows = [
            (
                site_name(analysis.dataset, analysis.reference, site + 1),
                format_value(score[site]),
                format_value(mean[site]),
                f"{format_value(low[site])} to {format_value(high[site])}",
                f"{share[site]:.0%}",
            )
            for site in hits[:_MOST_ROWS].tolist()
        ]
        if rows:
            self.table = TextTable(_HEADER, rows)
            self.body.addWidget(self.table)
            self.table.show()
        self.grow()
