"""The user's tree and one rival, face to face."""

from dataclasses import replace
from functools import partial

from selshift.data.notice import Notice
from selshift.phylogeny.clades import CladeMatch
from selshift.report.robustness import comparison_of
from selshift.report.sketches import tanglegram
from selshift.report.table import format_value
from selshift.runtime.errors import SelShiftError
from selshift_gui.dialog import Dialog
from selshift_gui.fields import choice
from selshift_gui.session import Session
from selshift_gui.views.sketch_view import SketchView
from selshift_gui.widgets import STRETCH, Callout, column, frame, paragraph, scrolling

_SURROUNDINGS = 260


class TanglegramDialog(Dialog):
    def __init__(self, session: Session, index: int) -> None:
        super().__init__(
            session.window,
            "Trees side by side",
            "Dots mark the clades that only one tree has. CBL is the length of foreground that a "
            "sequence gains or loses in the rival, which is what costs a test its sensitivity.",
            "Use this rival",
        )
        self._document = session.document
        self._comparison = comparison_of(session.document.analysis)
        self._own, *rivals = self._comparison.trees
        names = {number: f"#{number + 1}  {each.name}" for number, each in enumerate(rivals, 1)}
        self.rival = self.add_field("Rival", choice(names, index))
        self.summary, self.remarks = paragraph(), Callout()
        self.view = SketchView("Tanglegram", partial(tanglegram, self._own, rivals[0]))
        page = scrolling(frame(column(self.view, STRETCH, margins=12), "surface"))
        self.body.addWidget(self.summary)
        self.body.addWidget(self.remarks)
        self.body.addWidget(frame(column(page, margins=3), "card"), 1)
        self.main_button.setDefault(False)
        self.rival.currentIndexChanged.connect(self._show)
        self._show()
        room = session.window.size() * 0.85
        self.resize(room.width(), min(room.height(), self.view.height() + _SURROUNDINGS))

    def perform(self) -> None:
        dataset, rival = self._document.dataset, self._comparison.trees[self.rival.currentData()]
        if set(rival.tree.tip_names) != set(dataset.tree.tip_names):
            raise SelShiftError("The tips have changed since the comparison. Compare trees again.")
        text = f"The tree is {rival.name}, with lengths fitted under {self._comparison.model}."
        changed = replace(
            dataset,
            alignment=dataset.alignment.with_rows(CladeMatch(dataset.tree, rival.tree).rows),
            tree=rival.tree,
            painting=rival.painting,
        )
        notices = (*rival.notices, Notice("refitted", text))
        self._document.replace_dataset("Use Rival Tree", changed.with_notices(*notices))
        self.accept()

    def _show(self) -> None:
        own, rival = self._own, self._comparison.trees[self.rival.currentData()]
        gap = rival.lnl - own.lnl
        self.summary.setText(
            f"Robinson–Foulds distance {rival.distance:,}  ·  log-likelihood "
            f"{format_value(abs(gap))} {'higher' if gap > 0 else 'lower'}  ·  SH test p = "
            f"{format_value(rival.sh_p, 'probability')}  ·  CBL {format_value(rival.cbl)}"
        )
        self.remarks.say(" ".join(notice.text for notice in rival.notices if notice.warning))
        self.view.show_sketch(partial(tanglegram, own, rival))
