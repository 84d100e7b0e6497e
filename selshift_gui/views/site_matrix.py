"""Sites by trees. Its selected row is the document's selected site."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt

from selshift.analysis.analysis import Analysis
from selshift.analysis.numbering import site_name
from selshift.report.robustness import Matrix, comparison_of, found_by_text
from selshift.report.table import format_value
from selshift_gui.document import Document
from selshift_gui.drawing import CENTRE
from selshift_gui.style.theme import theme, translucent
from selshift_gui.views.row_table import ROOT, Index, RowTable
from selshift_gui.widgets import tooltip

HEADINGS = ("Site", "Change", "Found by")
_ROLE = Qt.ItemDataRole
_MOST_ROWS = 10


class _Model(QAbstractTableModel):
    def __init__(self, analysis: Analysis, matrix: Matrix) -> None:
        super().__init__()
        self._analysis, self._matrix = analysis, matrix
        self._names = [each.name for each in comparison_of(analysis).trees]

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._matrix.sites)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(HEADINGS) + len(self._names)

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        matrix, row, tree = self._matrix, index.row(), index.column() - len(HEADINGS)
        is_hit = tree >= 0 and matrix.hits[row, tree]
        if role == _ROLE.DisplayRole:
            return self._text(row, index.column())
        if role == _ROLE.TextAlignmentRole:
            return CENTRE
        if role == _ROLE.BackgroundRole and is_hit:
            return translucent(theme().accent, 0.25)
        if role == _ROLE.ForegroundRole and tree >= 0:
            return translucent(theme().text if is_hit else theme().muted, 1)
        if role == _ROLE.ToolTipRole and tree >= 0:
            return tooltip(f"{'A hit' if is_hit else 'No hit'} under {self._names[tree]}")
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole
    ) -> Any:
        tree = section - len(HEADINGS)
        if orientation == Qt.Orientation.Horizontal and role == _ROLE.DisplayRole:
            return f"#{tree + 1}" if tree >= 0 else HEADINGS[section]
        return tooltip(self._names[tree]) if role == _ROLE.ToolTipRole and tree >= 0 else None

    def _text(self, row: int, column: int) -> str:
        matrix, analysis = self._matrix, self._analysis
        site = int(matrix.sites[row])
        if column == 0:
            return str(site)
        if column == 1:
            return site_name(analysis.dataset, analysis.reference, site).removeprefix(
                f"site {site}"
            )
        if column == 2:
            return found_by_text(matrix.hits[row])
        return format_value(matrix.values[row, column - len(HEADINGS)], matrix.kind)


class SiteMatrix(RowTable):
    def __init__(self, document: Document, matrix: Matrix) -> None:
        model = _Model(document.analysis, matrix)
        super().__init__("Sites by trees", model)
        model.setParent(self)
        self._document, self._sites = document, matrix.sites
        self.horizontalHeader().setDefaultSectionSize(72)
        for section, width in enumerate((50, 72, 74)):
            self.setColumnWidth(section, width)
        self.fit_height(_MOST_ROWS)
        self._follow()
        document.site_changed.connect(self._follow)
        self.selectionModel().selectionChanged.connect(self._lead)

    def _lead(self) -> None:
        if self.selectionModel().isSelected(current := self.currentIndex()):
            self._document.select_site(self._sites[current.row()])

    def _follow(self) -> None:
        rows = np.flatnonzero(self._sites == self._document.site)
        if not len(rows):
            self.clearSelection()
        elif not self.selectionModel().isRowSelected(int(rows[0])):
            self.selectRow(int(rows[0]))
