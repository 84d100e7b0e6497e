"""A short table of text that shows all its rows, and can be copied."""

import re
from collections.abc import Sequence
from decimal import Decimal

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QTableWidget, QTableWidgetItem

from selshift.report.delimited import delimited
from selshift_gui.actions import action
from selshift_gui.drawing import LEFT

_ROW_HEIGHT, _MOST_ROWS = 24, 12


class TextTable(QTableWidget):
    def __init__(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        super().__init__(len(rows), len(header))
        self.header, self.rows = header, rows
        self.setHorizontalHeaderLabels(list(header))
        for row, cells in enumerate(rows):
            for column, text in enumerate(cells):
                self.setItem(row, column, QTableWidgetItem(text))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction(action(self, "Copy", self.copy))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        titles = self.horizontalHeader()
        titles.setDefaultAlignment(LEFT)
        titles.setHighlightSections(False)
        self.ensurePolished()
        self.resizeColumnsToContents()
        titles.setStretchLastSection(True)
        room = titles.sizeHint().height() + self.horizontalScrollBar().sizeHint().height()
        self.setFixedHeight(room + _ROW_HEIGHT * min(len(rows), _MOST_ROWS) + 2)

    def copy(self) -> None:
        """The selected rows, or all of them."""
        chosen = [
            self.rows[row] for row in sorted({index.row() for index in self.selectedIndexes()})
        ]
        lines = [[_number_or_text(cell) for cell in row] for row in chosen or self.rows]
        QApplication.clipboard().setText(delimited(self.header, lines))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)


def _number_or_text(cell: str) -> Decimal | str:
    """As text, a negative number would be guarded like a formula."""
    return Decimal(cell) if re.fullmatch(r"-\d+\.?\d*", cell) else cell
