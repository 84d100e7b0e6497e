"""The results for the gene as a whole."""

from collections.abc import Iterator
from dataclasses import astuple
from itertools import cycle

from selshift.data.notice import counted
from selshift.detectors.interface import MethodResult
from selshift.detectors.registry import DETECTORS
from selshift.report.table import format_value
from selshift.report.tracks import agreements, hit_rule, qq_points
from selshift_gui.views.chart import Chart, Series, null_band
from selshift_gui.views.page import Page, notice_widgets
from selshift_gui.views.text_table import TextTable
from selshift_gui.widgets import Part, column, label, paragraph

_HIGHEST = 10
_METHOD_COLOURS = (None, "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")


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


def is_gene_test(result: MethodResult) -> bool:
    """Whether a method tests the gene, and its sites mean something only if that test passes."""
    return bool(result.tables) and "p" not in result.columns
