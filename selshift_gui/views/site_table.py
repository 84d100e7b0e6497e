"""The table of sites, with its filter and its two-tier header."""

from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QFrame, QHeaderView, QMenu

from selshift.data.notice import counted
from selshift.detectors.registry import DETECTORS
from selshift.report.table import SiteColumn
from selshift_gui.actions import action, fill
from selshift_gui.document import Document
from selshift_gui.drawing import draw_text, font, pen
from selshift_gui.findings import Findings
from selshift_gui.style.theme import theme
from selshift_gui.views.row_table import ROW_HEIGHT, RowTable, alignment_of
from selshift_gui.views.site_model import SiteModel
from selshift_gui.widgets import Line, column, literal, row, search_field, tool_button, tooltip

_TIER, _PADDING = 21, 7
_WIDEST = {
    "flag": "",
    "count": "0000",
    "text": "M0000M",
    "number": "-000.00",
    "probability": "0.0e-000",
}
_ELIDE = Qt.TextElideMode.ElideRight


class SiteTablePane(QFrame):
    def __init__(self, document: Document, findings: Findings) -> None:
        super().__init__()
        self.setProperty("role", "surface")
        self._findings = findings
        self.model = SiteModel(findings)
        self.view = SiteTableView(document, self.model)
        self.filter = search_field(
            "Filter sites", "Numbers and ranges, such as 12, 40-60, or any text, such as A780S."
        )
        self.hits_only = QCheckBox("Hits only")
        self.hits_only.setToolTip(tooltip("Only the sites that at least one method calls."))
        self._count = Line("muted")
        self.columns_menu = QMenu("Table &Columns", self)
        self.columns_menu.aboutToShow.connect(self._list_columns)
        chooser = tool_button(action(self, "Columns", self._pop_columns, symbol="table"))
        bar = row(
            self.filter, self.hits_only, self._count, chooser, spacing=10, margins=(10, 7, 6, 3)
        )
        bar.setStretch(2, 1)
        self._count.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.filter.setFixedWidth(160)
        self.setLayout(column(bar, self.view, spacing=0))
        self.filter.textChanged.connect(self._apply_filter)
        self.filter.returnPressed.connect(self.view.select_first)
        self.hits_only.toggled.connect(self._apply_filter)
        self.model.modelReset.connect(self._refresh)
        self._refresh()

    def _apply_filter(self) -> None:
        self.model.set_filter(self.filter.text(), self.hits_only.isChecked())

    def _refresh(self) -> None:
        hits, shown = self._findings.hits, self.model.rowCount()
        text = f"{shown:,} of " * (shown < len(hits)) + counted(len(hits), "site")
        if self._findings.tracks and shown == len(hits):
            text = f"{counted(int(hits.sum()), 'hit')} in {text}"
        self._count.setText(text)
        self.hits_only.setEnabled(bool(self._findings.tracks) or self.hits_only.isChecked())

    def _pop_columns(self) -> None:
        self.columns_menu.popup(self.mapToGlobal(QPoint(self.width() - 220, 36)))

    def _list_columns(self) -> None:
        self.columns_menu.clear()
        for each in self._findings.table.columns[1:]:
            item = action(
                self.columns_menu,
                literal(each.full_title),
                partial(self.model.toggle, each.header),
                about=each.description,
            )
            item.setCheckable(True)
            item.setChecked(self.model.is_shown(each))
            fill(self.columns_menu, item)


class SiteTableView(RowTable):
    def __init__(self, document: Document, model: SiteModel) -> None:
        super().__init__("Sites", model)
        self._document, self._model = document, model
        self._widths: dict[str, int] = {}
        self.setHorizontalHeader(_Header(model))
        self.addAction(action(self, "Sort by Evidence", lambda: model.sort_by(None)))
        self.horizontalHeader().sectionClicked.connect(self._sort)
        self.horizontalHeader().sectionResized.connect(self._remember_width)
        self.selectionModel().currentRowChanged.connect(self._on_current_changed)
        model.modelReset.connect(self._on_reset)
        document.site_changed.connect(self._follow_site)
        self._on_reset()

    def select_first(self) -> None:
        if len(self._model.order):
            self._document.select_site(self._model.order[0] + 1)
            self.setFocus()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt's own drawing would call into Python a dozen times for each cell."""
        model, colours = self._model, theme()
        if not len(model.order):
            return
        last = self.rowAt(self.viewport().height() - 1) % len(model.order)
        tops = {line: self.rowViewportPosition(line) for line in range(self.rowAt(0), last + 1)}
        with QPainter(self.viewport()) as painter:
            for line, top in tops.items():
                if self.selectionModel().isSelected(model.index(line, 0)):
                    painter.fillRect(0, top, self.width(), ROW_HEIGHT, QColor(colours.accent_wash))
            for section in range(len(model.columns)):
                self._draw_column(painter, section, tops)
            if self.hasFocus() and self.currentIndex().column() > 0:
                painter.setPen(colours.accent)
                painter.drawRect(self.visualRect(self.currentIndex()).adjusted(0, 0, -1, -1))

    def _draw_column(self, painter: QPainter, section: int, tops: dict[int, int]) -> None:
        model, shown, colours = self._model, self._model.columns[section], theme()
        left = self.columnViewportPosition(section) + _PADDING
        width = self.columnWidth(section) - 2 * _PADDING + 2
        if left + width < 0 or left > self.width():
            return
        if shown.kind == "flag":  # It begins a method's columns.
            painter.setPen(colours.hover)
            painter.drawLine(left - _PADDING + 1, 0, left - _PADDING + 1, self.height())
        for line, top in tops.items():
            text = model.text(line, section)
            if shown.kind == "flag":
                text = "●" * (text == "yes")
            elif shown.kind == "text":
                text = painter.fontMetrics().elidedText(" ".join(text.split()), _ELIDE, width)
            painter.setPen(model.colour(line, section, colours))
            painter.drawText(QRect(left, top, width, ROW_HEIGHT), alignment_of(shown), text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Return and self.currentIndex().isValid():
            self._sort(self.currentIndex().column())
        else:
            super().keyPressEvent(event)

    def _sort(self, section: int) -> None:
        """Up, then down, and then by evidence again."""
        header, model = self._model.columns[section].header, self._model
        descending = model.columns[section].kind in ("number", "flag")
        if model.sorted_by == (header, not descending):
            model.sort_by(None)
        else:
            model.sort_by(header, descending != (model.sorted_by == (header, descending)))

    def _on_reset(self) -> None:
        for section, each in enumerate(self._model.columns):
            self.setColumnWidth(section, self._widths.get(each.header) or self._width(each))
        self._follow_site()

    def _remember_width(self, section: int, old: int, new: int) -> None:
        if QApplication.mouseButtons() and self.horizontalHeader().underMouse():
            self._widths[self._model.columns[section].header] = new

    def _width(self, of: SiteColumn) -> int:
        sample = _WIDEST[of.kind]
        if of.kind == "text" and of.header != "change":
            sample = max(of.values.tolist(), key=len)[:18]
        title = QFontMetrics(font(11)).horizontalAdvance(of.title[:24]) + 2
        return max(self.fontMetrics().horizontalAdvance(sample), title) + 2 * _PADDING - 2

    def _on_current_changed(self) -> None:
        row = self.currentIndex().row()
        if row >= 0:
            self._document.select_site(self._model.order[row] + 1)

    def _follow_site(self) -> None:
        rows = np.flatnonzero(self._model.order + 1 == self._document.site)
        if not len(rows):
            self.selectionModel().clear()
        elif rows[0] != self.currentIndex().row():
            across = self.horizontalScrollBar().value()
            self.setCurrentIndex(self._model.index(int(rows[0]), 0))
            self.horizontalScrollBar().setValue(across)


class _Header(QHeaderView):
    """Each method's name spans its columns, above their own titles."""

    def __init__(self, model: SiteModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model
        self.setSectionsClickable(True)
        self.setStretchLastSection(True)
        self.setMinimumSectionSize(24)

    def sizeHint(self) -> QSize:
        return QSize(0, _TIER * (1 + any(each.method for each in self._model.columns)) + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, model, spans = theme(), self._model, list[tuple[str, QRect]]()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.rect(), colours.surface)
            painter.setPen(pen(colours.border))
            painter.drawLine(QLineF(0, self.height() - 1, self.width(), self.height() - 1))
            for section, each in enumerate(model.columns):
                left, width = self.sectionViewportPosition(section), self.sectionSize(section)
                cell = QRect(left, self.height() - _TIER - 1, width, _TIER).adjusted(
                    _PADDING, 0, 2 - _PADDING, 0
                )
                continues = spans and spans[-1][0] == each.method
                spans.append((each.method, spans.pop()[1].united(cell) if continues else cell))
                title, is_sorted = each.title, model.sorted_by and model.sorted_by[0] == each.header
                if model.sorted_by and is_sorted:
                    title += "↓" if model.sorted_by[1] else "↑"
                painter.setFont(font(11))
                painter.setPen(pen(colours.accent if is_sorted else colours.muted))
                title = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, width)
                painter.drawText(cell, alignment_of(each) | Qt.TextFlag.TextDontClip, title)
            painter.setFont(font(11, bold=True))
            for method, span in (each for each in spans if each[0]):
                title = DETECTORS[method].title
                last = span.right() - painter.fontMetrics().horizontalAdvance(title)
                painter.setPen(pen(colours.text))
                draw_text(painter, max(span.left(), min(10, last)), _TIER / 2, title)
                painter.setPen(pen(colours.border))
                painter.drawLine(QLineF(span.left(), _TIER - 1, span.right() - 4, _TIER - 1))
