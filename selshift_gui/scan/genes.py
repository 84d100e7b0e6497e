"""The table of a scan's genes, with its filter."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame

from selshift.data.notice import counted
from selshift.report.table import MISSING, SiteColumn
from selshift.scan.gene_table import gene_table
from selshift_gui.drawing import RIGHT
from selshift_gui.messages import for_window
from selshift_gui.style.theme import theme
from selshift_gui.views.row_table import ColumnModel, Index, RowTable, alignment_of
from selshift_gui.widgets import Line, column, row, search_field, tooltip

_ROLE = Qt.ItemDataRole
_PADDING, _WIDEST = 22, 260
_LAST = ("note", "reason", "warnings")


class GeneModel(ColumnModel):
    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        shown, gene = self.columns[index.column()], int(self.order[index.row()])
        if role == _ROLE.DisplayRole:
            return for_window(shown.text(gene)) if shown.header in _LAST[1:] else shown.text(gene)
        if role == _ROLE.TextAlignmentRole:
            return alignment_of(shown)
        if role == _ROLE.ForegroundRole and shown.kind != "text" and shown.text(gene) == MISSING:
            return QColor(theme().faint)
        if role == _ROLE.ToolTipRole and shown.kind == "text":
            return tooltip(self.data(index))
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        shown = self.columns[section]
        roles: dict[int, Any] = {
            _ROLE.DisplayRole: shown.title,
            _ROLE.ToolTipRole: tooltip(f"{shown.full_title}\n{shown.description}"),
            _ROLE.TextAlignmentRole: alignment_of(shown),
        }
        return roles.get(role)


class GeneTable(QFrame):
    """Its signals carry a gene's row in the scan's table."""

    selected = Signal(int)
    activated = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "surface")
        self.model = GeneModel(self)
        self.view = RowTable("Genes", self.model)
        self.filter = search_field("Filter genes", "Any text: a name, a status, a reason, a note.")
        self.filter.setFixedWidth(200)
        self._count = Line("muted")
        self._count.setAlignment(RIGHT)
        self._ranking, self._sorted_by = np.zeros(0, np.intp), ("", False)
        self.view.horizontalHeader().setStretchLastSection(True)
        self.view.horizontalHeader().setSortIndicatorShown(True)
        # With the view's selection, the header would ask about every selected row as it paints.
        self.view.horizontalHeader().setSelectionModel(QItemSelectionModel(self.model, self))
        bar = row(self.filter, self._count, margins=(10, 7, 10, 3))
        bar.setStretch(1, 1)
        self.setLayout(column(bar, row(self.view, margins=(6, 0, 0, 0)), spacing=0))
        self.filter.textChanged.connect(self._arrange)
        self.view.horizontalHeader().sectionClicked.connect(self._sort)
        self.view.selectionModel().currentRowChanged.connect(self._on_current_changed)
        self.view.activated.connect(lambda: self.activated.emit(self.current))

    @property
    def current(self) -> int | None:
        index = self.view.currentIndex()
        return int(self.model.order[index.row()]) if index.isValid() else None

    def show_genes(
        self, genes: pa.Table, method: str | None, extra: Sequence[SiteColumn] = ()
    ) -> None:
        """Ranked by a method, or else with the genes that have a problem first."""
        table, current = gene_table(genes), self.current
        shown = [each for each in table.brief if each.method in ("", method)]
        shown[1:1] = extra
        last = _LAST if method else _LAST[2:]
        self.model.beginResetModel()
        self.model.columns = sorted(shown, key=lambda c: (c.header in last, c.header == _LAST[2]))
        self.model.order = self.model.order[:0]
        self.model.endResetModel()
        scores = [c for c in table.columns if c.method == method and c.header.endswith("_score")]
        self._ranking = scores[0].order(descending=True) if scores else table["reason"].order()
        self._sorted_by = ("", False)
        self.view.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._arrange()
        self._fit_columns()
        if method and current is not None:
            self.select(current)

    def select(self, gene: int) -> None:
        if gene not in self.model.order:
            self.filter.clear()
        self.view.selectRow(int(np.flatnonzero(self.model.order == gene)[0]))
        self.view.scrollTo(self.view.currentIndex())

    def _sort(self, section: int) -> None:
        shown = self.model.columns[section]
        header, descending = self._sorted_by
        descending = not descending if header == shown.header else shown.kind in ("count", "number")
        self._sorted_by, self._ranking = (shown.header, descending), shown.order(descending)
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        self.view.horizontalHeader().setSortIndicator(section, order)
        self._arrange()

    def _arrange(self) -> None:
        query, current = self.filter.text().strip().casefold(), self.current
        matches = np.full(len(self._ranking), not query)
        for each in self.model.columns:
            if query and each.kind == "text":
                matches |= [query in text.casefold() for text in each.values.tolist()]
        self.model.beginResetModel()
        self.model.order = self._ranking[matches[self._ranking]]
        self.model.endResetModel()
        shown = f"{matches.sum():,} of " * (not matches.all())
        self._count.setText(shown + counted(len(matches), "gene"))
        if current is not None and current in self.model.order:
            self.select(current)

    def _fit_columns(self) -> None:
        metrics = self.view.fontMetrics()
        for section, each in enumerate(self.model.columns):
            widest = "0.0e-000" if each.kind == "probability" else "0000"
            if each.kind == "text":
                widest = max(each.values.tolist(), key=len) or "accepted"
            width = max(metrics.horizontalAdvance(text[:80]) for text in (widest, each.title))
            self.view.setColumnWidth(section, min(width + _PADDING, _WIDEST))

    def _on_current_changed(self) -> None:
        if self.current is not None:
            self.selected.emit(self.current)
