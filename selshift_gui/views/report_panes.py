"""The pages of prose beside the site table: the gene's results, and the input report."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple
from itertools import cycle

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from selshift.data.notice import Notice, counted, listed
from selshift.detectors.interface import MethodResult
from selshift.detectors.registry import DETECTORS
from selshift.report.table import format_value
from selshift.report.tracks import agreements, hit_rule, qq_points
from selshift_gui.document import Document
from selshift_gui.messages import for_window
from selshift_gui.views.chart import Chart, Series, null_band
from selshift_gui.views.text_table import TextTable
from selshift_gui.widgets import STRETCH, Callout, Part, column, frame, label, paragraph

_TOPICS = {
    "read": "Read",
    "matched": "Names",
    "masked": "Masked",
    "pruned": "Pruned",
    "painted": "Painting",
    "refitted": "Branch lengths",
    "method": "Methods",
}
_HIGHEST = 10
_METHOD_COLOURS = (None, "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")


class Page(QScrollArea):
    """Rebuilt only when it is in view and its subject has changed."""

    def __init__(self, document: Document) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document = document
        self._built_for: object = None
        document.changed.connect(self._refresh)

    def subject(self) -> object:
        raise NotImplementedError

    def parts(self) -> Iterator[Part]:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible() and self.subject() != self._built_for:
            self._built_for = self.subject()
            self.setWidget(frame(column(*self.parts(), STRETCH, spacing=16, margins=14), "surface"))


class GenePane(Page):
    def subject(self) -> object:
        return self.document.analysis.runs, self.document.analysis.fdr

    def parts(self) -> Iterator[Part]:
        analysis = self.document.analysis
        methods = [name for name in DETECTORS if name in analysis.runs]
        if not methods:
            yield paragraph("Results for the gene as a whole appear here after a run.", "muted")
        for method in sorted(methods, key=lambda name: not is_gene_test(analysis[name])):
            yield column(*self._method(method), spacing=6)
        if pairs := agreements(analysis):
            header = ("First", "Second", "Both", "Only first", "Only second", "Spearman")
            rows = [
                (*map(str, astuple(each)[:-1]), format_value(each.correlation)) for each in pairs
            ]
            yield column(label("Hits that the methods share", "heading"), TextTable(header, rows))
        plots = [points for method in methods if (points := qq_points(analysis, method))]
        if plots:
            chart = Chart("Expected −log₁₀ p", "Observed")
            dots = (
                Series("dots", each.expected, each.observed.clip(0, _HIGHEST), each.title, colour)
                for each, colour in zip(plots, cycle(_METHOD_COLOURS))
            )
            chart.plot(*null_band(max(plots, key=lambda each: len(each.sites))), *dots)
            about = (
                "Without shifts, points stay between the dashed lines. Real shifts lift only the "
                "far end; if the whole curve is lifted, distrust the method on this gene. "
                f"Points above {_HIGHEST} are drawn at {_HIGHEST}."
            )
            yield column(label("QQ plot", "heading"), chart, paragraph(about, "muted"), spacing=4)

    def _method(self, method: str) -> Iterator[Part]:
        analysis = self.document.analysis
        result = analysis[method]
        yield label(DETECTORS[method].title, "title")
        for table in result.tables:
            yield paragraph(table.title, "heading")
            yield TextTable(table.header, table.rows)
        hits = counted(len(analysis.hits(method)), "hit")
        tested = counted(int((result.untested == "").sum()), "tested site")
        yield paragraph(f"{hits} among {tested} ({hit_rule(analysis, method)}).")
        yield from notice_widgets(result.notices)


class InputPane(Page):
    def subject(self) -> object:
        dataset = self.document.dataset
        return dataset.notices, dataset.sources, dataset.tree.num_tips

    def parts(self) -> Iterator[Part]:
        dataset = self.document.dataset
        for topic, title in _TOPICS.items():
            if notices := [notice for notice in dataset.notices if notice.topic == topic]:
                yield column(label(title, "heading"), *notice_widgets(notices), spacing=5)
        if dataset.sources:
            rows = [(s.role.capitalize(), s.name, s.sha256) for s in dataset.sources]
            files = TextTable(("Role", "File", "SHA-256"), rows)
            files.setColumnWidth(2, 0)  # It takes the room that is left, and is copied whole.
            yield column(label("Files, which SelShift never changes", "heading"), files, spacing=5)
        if others := self.document.analysis.unknown_runs:
            yield Callout(
                f"This analysis has results from a later SelShift ({listed(others)}). They are "
                "not shown, but are kept when you save."
            )


def is_gene_test(result: MethodResult) -> bool:
    """Whether a method tests the gene, and its sites mean something only if that test passes."""
    return bool(result.tables) and "p" not in result.columns


def notice_widgets(notices: Iterable[Notice]) -> list[QWidget]:
    return [
        (Callout if notice.warning else paragraph)(for_window(notice.text)) for notice in notices
    ]
