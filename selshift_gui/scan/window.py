"""A scan's results: its plots, its genes, and the user's verdicts on them."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QSplitter, QTabWidget, QWidget

from selshift.analysis.analysis import Analysis
from selshift.detectors.registry import DETECTORS
from selshift.report.export import FORMATS
from selshift.report.table import SiteColumn
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift.scan.outputs import METHODS_TEXT
from selshift.scan.overview import HISTOGRAM_BINS, Overview, overview
from selshift.scan.results import InputMoved, Note, ScanResults
from selshift_gui.document import Document
from selshift_gui.fields import choice, method_choice
from selshift_gui.file_dialogs import ask_for_file, ask_for_folder, ask_where_to_save
from selshift_gui.jobs import Latest, Runner, Task
from selshift_gui.messages import ask, for_window, show_error
from selshift_gui.scan.genes import GeneTable
from selshift_gui.scan.manhattan import Manhattan
from selshift_gui.style.theme import theme
from selshift_gui.views.chart import Chart, Series, null_band
from selshift_gui.views.progress import Progress
from selshift_gui.warmup import Warmup
from selshift_gui.widgets import Line, button, column, frame, row

_VERDICTS = {"": "No verdict", "accepted": "Accepted", "rejected": "Rejected"}


class ScanWindow(QWidget):
    gene_opened = Signal(object)

    def __init__(self, results: ScanResults, runner: Runner, warmup: Warmup) -> None:
        super().__init__()
        self.results, self.runner, self._warmup = results, runner, warmup
        self._names: list[str] = results.genes["gene"].to_pylist()
        self._gene, self._site, self._shown_note = 0, 0, Note()
        self._opening: Task | None = None
        self._plotter = Latest(runner, self._plot, "Reading the sites")
        self.genes, self.manhattan = GeneTable(), Manhattan(self._names)
        parts = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        parts.addWidget(self._plots())
        parts.addWidget(self.genes)
        parts.setSizes([300, 400])
        layout = column(self._heading(), parts, self._footer(), spacing=1)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setWindowTitle(f"{results.folder.absolute().name} – SelShift scan")
        self.resize(QSize(1300, 820).boundedTo(self.screen().availableSize()))

        runner.failed.connect(self._show_error)
        self.method.currentIndexChanged.connect(self._show_method)
        self.genes.selected.connect(self._on_selected)
        self.genes.activated.connect(self.open_gene)
        self.manhattan.picked.connect(self._pick)
        self.manhattan.activated.connect(self.open_gene)
        self.verdict.activated.connect(self._save_note)
        self.note.editingFinished.connect(self._save_note)
        self._show_method()
        self.genes.view.selectRow(0)
        self.genes.view.setFocus()

    def open_gene(self) -> None:
        """Analyse the selected gene by itself, for the main window to show."""
        results, name, warmup = self.results, self._names[self._gene], self._warmup

        def work(job: Job) -> Analysis:
            warmup.wait(job, *(detector.name for detector in results.detectors))
            return results.open_gene(name, job)

        if self._opening:
            self._opening.cancel()
        self._opening = self.runner.start("Opening", work, partial(self._on_opened, self._site))

    def closeEvent(self, event: QCloseEvent) -> None:
        self._save_note()
        self.runner.close()

    def _heading(self) -> QWidget:
        self.method = method_choice(each.name for each in self.results.detectors)
        self.method.setAccessibleName("Method")
        self._findings, summary = Line("heading"), Line("muted")
        summary.setText(self.results.summary)
        self.figure_button = button("Save figure…", self._save_figure)
        self.copy_button = button("Copy methods paragraph", self._copy_methods)
        words = column(self._findings, summary, spacing=1)
        layout = row(self.method, words, self.figure_button, self.copy_button, spacing=12)
        layout.setContentsMargins(12, 9, 12, 9)
        layout.setStretch(1, 1)
        return frame(layout)

    def _plots(self) -> QWidget:
        self.qq = Chart("Expected −log₁₀ p", "Observed −log₁₀ p")
        self.histogram = Chart("p of variable sites", "Share, %")
        self._checks = QTabWidget()
        self._checks.addTab(self.qq, "QQ plot")
        self._checks.addTab(self.histogram, "Histogram")
        self._checks.setFixedWidth(330)
        plot = column(self.manhattan, margins=(0, 10, 0, 0))
        return frame(row(plot, self._checks, spacing=16, margins=(12, 0, 8, 6)), "surface")

    def _footer(self) -> QWidget:
        notes = self.results.notes()
        kept = [notes.get(name, Note()) for name in self._names]
        self._verdicts, self._notes = (np.array(each, object) for each in zip(*kept, strict=True))
        self._about = Line()
        self.verdict = choice(_VERDICTS)
        self.verdict.setAccessibleName("Verdict")
        self.note = QLineEdit(placeholderText="Your note on this gene")
        self.note.setFixedWidth(260)
        self.open_button = button("Open gene", self.open_gene, "primary")
        layout = row(self._about, Progress(self.runner), self.verdict, self.note, self.open_button)
        layout.setContentsMargins(12, 8, 12, 8)
        layout.setStretch(0, 1)
        return frame(layout)

    def _show_method(self) -> None:
        detector = DETECTORS[self.method.currentData()]
        self._findings.setText(self.results.findings(detector))
        own = [
            SiteColumn(title.lower(), title, "Your own, kept with the scan.", "text", take)
            for title, take in (
                ("Verdict", self._verdicts.__getitem__),
                ("Note", self._notes.__getitem__),
            )
        ]
        self.genes.show_genes(self.results.genes, detector.name, own)
        self._plot(None)
        self._plotter.request(partial(overview, self.results, detector))

    def _plot(self, found: Overview | None) -> None:
        self.manhattan.plot(found)
        points = found.qq if found else None
        self._checks.setVisible(not found or points is not None)
        if not (found and points):
            self.qq.plot()
            self.histogram.plot()
            return
        self.qq.plot(*null_band(points), Series("dots", points.expected, points.observed))
        middles = (np.arange(HISTOGRAM_BINS) + 0.5) / HISTOGRAM_BINS
        shares = 100 * found.histogram / max(found.histogram.sum(), 1)
        even = Series(
            "dashes", np.arange(2.0), np.full(2, 100 / HISTOGRAM_BINS), colour=theme().faint
        )
        self.histogram.plot(Series("bars", middles, shares), even)

    def _pick(self, gene: int, site: int) -> None:
        self.genes.select(gene)
        self._site = site

    def _on_selected(self, gene: int) -> None:
        self._save_note()
        (cells,) = self.results.genes.slice(gene, 1).to_pylist()
        key = DETECTORS[self.method.currentData()].key
        self._gene, self._site = gene, cells.get(f"{key}_top_site") or 0
        remark = for_window(cells["reason"] or cells["warnings"] or "")
        self._about.setText(cells["gene"] + f": {remark}" * bool(remark))
        self.verdict.setCurrentIndex(max(0, self.verdict.findData(self._verdicts[gene])))
        self.note.setText(self._notes[gene])
        self._shown_note = Note(self.verdict.currentData(), self.note.text())
        self.manhattan.mark(gene)

    def _save_note(self) -> None:
        note = Note(self.verdict.currentData(), self.note.text())
        if note != self._shown_note:
            self._shown_note = note
            self._verdicts[self._gene], self._notes[self._gene] = note
            self.genes.view.viewport().update()
            try:
                self.results.save_note(self._names[self._gene], note)
            except SelShiftError as error:
                self._show_error(error)

    def _on_opened(self, site: int, analysis: Analysis) -> None:
        document = Document(analysis)
        self.gene_opened.emit(document)
        if site:
            document.select_site(site)

    def _copy_methods(self) -> None:
        text = (self.results.folder / METHODS_TEXT).read_text("utf-8")
        QApplication.clipboard().setText(text)
        self._about.setText("Copied the methods paragraph.")

    def _save_figure(self) -> None:
        method = self.method.currentData()
        kinds = {each.endings: each.title for each in FORMATS.values() if each.group == "Figure"}
        if path := ask_where_to_save(self, "Save the figure", method, kinds):
            self.runner.start(
                "Drawing",
                lambda job: self.results.save_figure(path, method, job),
                lambda _: self._about.setText(f"Saved {path.name}."),
                essential=True,
            )

    def _show_error(self, error: Exception) -> None:
        if not isinstance(error, InputMoved):
            show_error(self, error)
        elif ask(self, str(error), ["Find it…"]):
            find = ask_for_folder if error.is_folder else ask_for_file
            if path := find(self, f"Find {error.path.name}"):
                self.results.relocate(error.role, path)
                self.open_gene()
