"""A table of text that is as tall as its rows, up to a limit."""

from collections.abc import Sequence

from PySide6.QtGui import QStandardItem, QStandardItemModel

from selshift_gui.drawing import LEFT
from selshift_gui.views.row_table import RowTable


class TextTable(RowTable):
    def __init__(
        self, header: Sequence[str], rows: Sequence[Sequence[str]] = (), most_rows: int = 12
    ) -> None:
        self._most_rows = most_rows
        self.cells = QStandardItemModel()
        super().__init__(", ".join(header), self.cells)
        self.cells.setParent(self)
        self.cells.setHorizontalHeaderLabels(list(header))
        self.horizontalHeader().setDefaultAlignment(LEFT)
        self.show_rows(rows)

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        self.rows = rows
        self.cells.setRowCount(0)
        for cells in rows:
            self.cells.appendRow([QStandardItem(text) for text in cells])
        self.fit_height(self._most_rows)
        self.horizontalHeader().setStretchLastSection(False)
        self.resizeColumnsToContents()
        self.horizontalHeader().setStretchLastSection(True)
