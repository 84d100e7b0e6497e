"""What every table has in common: its look, selecting rows, and copying them."""

import re
from decimal import Decimal

import numpy as np
from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QTableView

from selshift.report.delimited import delimited
from selshift.report.table import SiteColumn
from selshift_gui.actions import action
from selshift_gui.drawing import CENTRE, LEFT, RIGHT

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
ROW_HEIGHT = 24


class ColumnModel(QAbstractTableModel):
    """Columns of one of the engine's tables. Row i shows their row `order[i]`."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.columns: list[SiteColumn] = []
        self.order = np.empty(0, np.intp)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def exact_text(self, rows: list[int]) -> str:
        cells = [each.cells() for each in self.columns]
        lines = ([values[row] for values in cells] for row in self.order[rows])
        return delimited([each.full_title for each in self.columns], lines)


def alignment_of(column: SiteColumn) -> Qt.AlignmentFlag:
    return {"text": LEFT, "flag": CENTRE}.get(column.kind, RIGHT)


class RowTable(QTableView):
    def __init__(self, name: str, model: QAbstractItemModel) -> None:
        super().__init__()
        self.setModel(model)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction(action(self, "Copy", self.copy))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.horizontalHeader().setHighlightSections(False)

    def fit_height(self, most_rows: int) -> None:
        self.ensurePolished()
        bars = self.horizontalHeader(), self.horizontalScrollBar()
        rows = min(self.model().rowCount(), most_rows)
        self.setFixedHeight(sum(bar.sizeHint().height() for bar in bars) + ROW_HEIGHT * rows + 2)

    def copy(self) -> None:
        """The selected rows, or else all of them, as a spreadsheet pastes them."""
        model, chosen = self.model(), self.selectionModel().selection()
        spans = map(chosen.at, range(chosen.count()))
        rows = sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})
        rows, columns = rows or list(range(model.rowCount())), range(model.columnCount())
        if isinstance(model, ColumnModel):
            text = model.exact_text(rows)
        else:
            text = delimited(
                [model.headerData(each, Qt.Orientation.Horizontal) for each in columns],
                ([_typed(model.index(row, each).data()) for each in columns] for row in rows),
            )
        QApplication.clipboard().setText(text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)


def _typed(cell: str) -> Decimal | str:
    """As text, a negative number would be guarded like a formula."""
    return Decimal(cell) if re.fullmatch(r"-\d+\.?\d*", cell) else cell
