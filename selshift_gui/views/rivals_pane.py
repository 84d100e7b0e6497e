"""The page on which results under rival trees are compared."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QModelIndex, Qt, Signal

from selshift.report import robustness
from selshift.report.sketches import overlap_plot
from selshift_gui.document import Document
from selshift_gui.fields import method_choice
from selshift_gui.findings import Findings
from selshift_gui.views.page import Page, notice_widgets
from selshift_gui.views.site_matrix import HEADINGS, SiteMatrix
from selshift_gui.views.sketch_view import SketchView
from selshift_gui.views.text_table import TextTable
from selshift_gui.widgets import STRETCH, Callout, Part, button, column, label, paragraph, row

_INVITATION = (
    "An error in the tree can make or hide a hit. Run the same methods under rival trees, such as "
    "bootstrap trees or rearrangements of weak branches, and see which sites stay."
)
_STALE = "The tree or painting has changed since these trees were compared."
_MOST_NOTICES, _NAME_WIDTH = 30, 130


class RivalsPane(Page):
    comparison_requested = Signal()
    tanglegram_requested = Signal(int)

    def __init__(self, document: Document, findings: Findings) -> None:
        super().__init__(document)
        self._findings = findings
        self._chosen: str | None = None

    @property
    def _method(self) -> str | None:
        return self._chosen or self._findings.method

    def subject(self) -> object:
        analysis = self.document.analysis
        comparison = analysis.comparison
        is_current = comparison and comparison.belongs_to(analysis.dataset)
        return comparison, is_current, analysis.fdr, analysis.reference, self._method

    def parts(self) -> Iterator[Part]:
        analysis, compare = self.document.analysis, self.comparison_requested.emit
        if not ((comparison := analysis.comparison) and comparison.methods):
            start = row(button("Compare trees…", compare, "primary"), STRETCH)
            question = label("Does the result survive another tree?", "title")
            yield column(question, paragraph(_INVITATION, "muted"), start, spacing=10)
            return
        if not comparison.belongs_to(analysis.dataset):
            yield Callout(_STALE, button("Compare again", compare, "link"))
        matrix = robustness.site_matrix(
            analysis, self._method if self._method in comparison.methods else None
        )
        self.methods = method_choice(comparison.methods, matrix.method)
        self.methods.setAccessibleName("Method")
        self.methods.currentIndexChanged.connect(
            self._on_method, Qt.ConnectionType.QueuedConnection
        )
        self.verdict = paragraph(robustness.verdict(analysis, matrix.method), "heading")
        yield column(row(self.methods, STRETCH, button("Compare…", compare)), self.verdict)

        self.matrix = SiteMatrix(self.document, matrix)
        self.matrix.doubleClicked.connect(self._on_cell)
        about = f"{matrix.quantity} under each tree; hits are shaded. #1 is yours, refitted."
        yield column(self.matrix, paragraph(about, "muted"), spacing=2)
        if matrix.hits.any():
            title, names = "Hits that the trees share", [each.name for each in comparison.trees]
            self.overlap = SketchView(title, partial(overlap_plot, matrix, names))
            yield column(label(title, "heading"), self.overlap)

        table = robustness.tree_table(analysis, matrix.method)
        self.trees = TextTable(table.header, table.rows)
        self.trees.setColumnWidth(1, min(self.trees.columnWidth(1), _NAME_WIDTH))
        self.trees.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.trees.doubleClicked.connect(self._on_tree)
        self.beside = button("Show side by side", self._on_tree, "link")
        self.beside.setEnabled(len(comparison.trees) > 1)
        heading = row(label(table.title, "heading"), STRETCH, self.beside)
        yield column(heading, self.trees, paragraph(robustness.TREE_LEGEND, "muted"), spacing=4)
        notices = robustness.tree_notices(comparison)
        yield column(*notice_widgets(notices[:_MOST_NOTICES]), spacing=5)
        if more := notices[_MOST_NOTICES:]:
            yield paragraph(f"{len(more):,} more are in the exported report.", "muted")

    def _on_method(self) -> None:
        self._chosen = self.methods.currentData()
        self._findings.prefer(self.methods.currentData())
        self._refresh()

    def _on_cell(self, index: QModelIndex) -> None:
        if index.column() > len(HEADINGS):
            self.tanglegram_requested.emit(index.column() - len(HEADINGS))

    def _on_tree(self) -> None:
        if self.beside.isEnabled():
            self.tanglegram_requested.emit(max(self.trees.currentIndex().row(), 1))
