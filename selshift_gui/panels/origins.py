"""Does the selected site stay a hit without each origin of the trait?"""

from collections.abc import Callable

from selshift.analysis.analysis import Analysis
from selshift.analysis.evidence.leave_out import OriginCheck, leave_origins_out
from selshift.report.table import format_value
from selshift.runtime.job import Job
from selshift_gui.panels.check import CheckDialog
from selshift_gui.session import Session
from selshift_gui.views.text_table import TextTable
from selshift_gui.widgets import column, frame, paragraph


class OriginsDialog(CheckDialog):
    def __init__(self, session: Session) -> None:
        assert session.document.site
        self._site = session.document.site
        super().__init__(
            session,
            "Leave out each origin",
            f"{session.findings.site_title(self._site)}. The gene is analysed again without each "
            "origin's sequences in turn. A hit that needs one origin may belong to that lineage, "
            "and not to the trait.",
        )
        self.summary = paragraph(role="heading")
        self.table = TextTable(("Left out", "Tips with the change", "Score", "Hit"))
        self._card = frame(column(self.summary, self.table, margins=14), "card")
        self.body.addWidget(self._card)
        self._card.hide()

    def check(self, analysis: Analysis, method: str) -> Callable[[Job], OriginCheck]:
        return lambda job: leave_origins_out(analysis, method, self._site, job=job)

    def describe(self, method: str, found: OriginCheck | None) -> None:
        self._card.setVisible(found is not None)
        if not found:
            return
        rows = [("Nothing", "", found.score, found.hit)] + [
            (origin.name, f"{origin.with_residue} of {origin.tips}", each.score, each.hit)
            for each in found.omissions
            for origin in [each.origin]
        ]
        self.summary.setText(found.summary)
        self.table.show_rows(
            [
                (*names, format_value(score), format_value(hit, "flag"))
                for *names, score, hit in rows
            ]
        )
