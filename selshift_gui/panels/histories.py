"""Do the hits stand if the trait's ancestors were other than painted?"""

from collections.abc import Callable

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
from selshift.report.table import format_value
from selshift.runtime.job import Job
from selshift_gui.fields import whole_number
from selshift_gui.panels.check import CheckDialog
from selshift_gui.session import Session
from selshift_gui.style.theme import theme
from selshift_gui.views.chart import Series
from selshift_gui.views.outcome import Outcome
from selshift_gui.views.text_table import TextTable

_HEADER = "Hit", "Score", "Mean over histories", "5% to 95%", "Hit in"
_MOST_ROWS = 500


class HistoriesDialog(CheckDialog):
    def __init__(self, session: Session) -> None:
        super().__init__(
            session,
            "Uncertain ancestors",
            "Only the tips' traits were observed. This draws histories that could have led to "
            "them, analyses the gene under each, and averages every site's evidence.",
        )
        self.count = self.add_field(
            "Histories",
            whole_number(DEFAULT_HISTORIES, 2, MOST_HISTORIES),
            "Each takes up to as long as one run.",
        )
        self.outcome = Outcome("Score as painted", "Mean score")
        self.table = TextTable(_HEADER, most_rows=6)
        self.body.addWidget(self.outcome)
        self.body.addWidget(self.table)
        self.describe(self.method.currentData(), None)

    def check(self, analysis: Analysis, method: str) -> Callable[[Job], Analysis]:
        count = self.count.value()
        return lambda job: average_over_histories(analysis, method, count, job=job)

    def recorded(self, analysis: Analysis, method: str, found: Analysis) -> Run:
        return found.runs[method]

    def describe(self, method: str, found: Analysis | None) -> None:
        """The run itself holds the averages, also those of an earlier check."""
        analysis = self._session.document.analysis
        self.table.hide()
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
        self.table.show_rows(rows)
        self.table.setVisible(bool(rows))
