"""Does the selected site stay a hit without each origin of the trait?"""

from selshift.analysis.evidence.leave_out import OriginCheck, leave_origins_out
from selshift.detectors.registry import DETECTORS
from selshift.report.table import format_value
from selshift.runtime.job import Job
from selshift_gui.dialog import Dialog, choice
from selshift_gui.session import Session
from selshift_gui.views.text_table import TextTable
from selshift_gui.warmup import EVIDENCE
from selshift_gui.widgets import paragraph


class OriginsDialog(Dialog):
    def __init__(self, session: Session) -> None:
        assert session.document.site
        self._session, self._site = session, session.document.site
        super().__init__(
            session.window,
            "Leave out each origin",
            f"{session.findings.site_title(self._site)}. The gene is analysed again without each "
            "origin's sequences in turn. A hit that needs one origin may belong to that lineage, "
            "and not to the trait.",
            "Run",
        )
        titles = {name: DETECTORS[name].title for name in session.findings.tracks}
        self._method = self.add_field("Method", choice(titles, session.findings.method))
        self.summary = paragraph(role="heading")
        self._table: TextTable | None = None
        self.body.addWidget(self.summary)
        self.setMinimumWidth(600)

    def perform(self) -> None:
        analysis, method = self._session.document.analysis, self._method.currentData()

        def work(job: Job) -> OriginCheck:
            self._session.warmup.wait(job, method, EVIDENCE)
            return leave_origins_out(analysis, method, self._site, job=job)

        self.run("Leaving out", work, self._on_checked)

    def _on_checked(self, check: OriginCheck) -> None:
        rows = [("Nothing", "", format_value(check.score), format_value(check.hit, "flag"))] + [
            (
                each.origin.name,
                f"{each.origin.with_residue} of {each.origin.tips}",
                format_value(each.score),
                format_value(each.hit, "flag"),
            )
            for each in check.omissions
        ]
        if self._table:
            self._table.hide()
            self._table.deleteLater()
        self._table = TextTable(("Left out", "Tips with the change", "Score", "Hit"), rows)
        self.summary.setText(check.summary)
        self.body.addWidget(self._table)
        self._table.show()
        self.grow()
