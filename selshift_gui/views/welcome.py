"""The empty window, which shows how to start."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from selshift.analysis.examples import EXAMPLES
from selshift_gui.opener import Opener
from selshift_gui.settings import recent_files
from selshift_gui.style.theme import ICONS
from selshift_gui.widgets import (
    STRETCH,
    button,
    column,
    frame,
    label,
    literal,
    paragraph,
    row,
    tooltip,
)

_STEPS = (
    ("1  Open", "An alignment of codons or protein, and a tree of the same species."),
    ("2  Paint", "Click the branches that have the trait, or load a table of traits."),
    ("3  Run", "See which sites changed their amino-acid preferences, and how."),
)
_MOST_RECENT = 5


class Welcome(QWidget):
    def __init__(self, opener: Opener) -> None:
        super().__init__()
        self._opener = opener
        logo = label()
        logo.setPixmap(QIcon(str(ICONS / "selshift.svg")).pixmap(56))
        motto = label("Find the protein sites whose preferences changed with a trait.", "muted")
        title = row(
            logo, column(label("SelShift", "display"), motto, spacing=0), STRETCH, spacing=14
        )

        self.open_button = button("Open files…", opener.ask, "primary")
        centred = (
            label("Drop an alignment and a tree here", "title"),
            label(
                "FASTA, PHYLIP, NEXUS, Clustal  ·  Newick, NHX  ·  CSV, Excel  ·  a saved analysis",
                "muted",
            ),
        )
        for line in centred:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        scan = button("Scan a genome…", opener.scans.set_up)
        opening = row(STRETCH, self.open_button, scan, STRETCH, margins=(0, 10, 0, 0))
        drop = frame(column(*centred, opening, spacing=6, margins=(20, 34, 20, 32)), "drop")

        steps = row(spacing=24)
        for name, text in _STEPS:
            steps.addLayout(column(label(name, "heading"), paragraph(text, "muted"), spacing=3), 1)

        self.examples = {}
        for name, entry in EXAMPLES.items():
            self.examples[name] = button(
                literal(entry.title), partial(opener.open_example, name), "link"
            )
            self.examples[name].setToolTip(tooltip(entry.description))
        simulate = button("Simulate your own…", opener.simulate, "link")
        self._recent = column(spacing=0)
        lists = row(spacing=12)
        lists.addLayout(
            _list("Try an example", column(*self.examples.values(), simulate, spacing=0)), 1
        )
        lists.addLayout(_list("Recent", self._recent), 2)

        page = frame(column(title, drop, steps, lists, spacing=26))
        page.setFixedWidth(700)
        self.setLayout(column(STRETCH, row(STRETCH, page, STRETCH), STRETCH, margins=16))

    def showEvent(self, event: QShowEvent) -> None:
        while (item := self._recent.takeAt(0)) and (old := item.widget()):
            old.deleteLater()
        for group in recent_files()[:_MOST_RECENT]:
            text = self.fontMetrics().elidedText(group.title, Qt.TextElideMode.ElideMiddle, 420)
            self._recent.addWidget(
                button(literal(text), partial(self._opener.open_files, *group), "link")
            )
        if not self._recent.count():
            self._recent.addWidget(label("Files that you open will be listed here.", "muted"))


def _list(title: str, items: QLayout) -> QLayout:
    return column(label(title, "heading"), items, STRETCH, spacing=4)
