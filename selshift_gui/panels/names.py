"""A table in which the user pairs the names that SelShift would not guess."""

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from selshift.analysis.inputs.names import NameMatch, Pairs
from selshift_gui.drawing import LEFT
from selshift_gui.style.icons import icon
from selshift_gui.views.row_table import Index

LEAVE_OUT = "(leave out)"
_MOST_ROWS = 2000
_HEADINGS = {
    "alignment": ("Name in the alignment", "Tip of the tree"),
    "traits": ("Name in the trait table", "Tip of the tree"),
    "cds": ("Coding sequence", "Protein in the alignment"),
}


class NamePairs(QTableWidget):
    """Each unmatched name, with near misses first and already paired with their suggestion."""

    def __init__(self) -> None:
        super().__init__(0, 2)
        self._earlier: dict[str, str | None] = {}
        self._doubtful: set[str] = set()
        self._tips = QStringListModel(self)
        self.setItemDelegateForColumn(1, _TipChooser(self._tips))
        self.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setMinimumHeight(100)
        self.verticalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setDefaultAlignment(LEFT)
        self.horizontalHeader().setHighlightSections(False)
        self.hide()

    @property
    def pairs(self) -> dict[str, str | None]:
        pairs = dict(self._earlier)
        for row in range(self.rowCount()):
            name, tip = (self.model().index(row, column).data() for column in (0, 1))
            if tip != LEAVE_OUT or name in self._doubtful:
                pairs[name] = None if tip == LEAVE_OUT else tip
        return pairs

    def start(self, pairs: Pairs) -> None:
        self._earlier = dict(pairs)
        self.setRowCount(0)
        self.hide()

    def offer(self, match: NameMatch) -> None:
        """Decisions on an earlier file's names are kept."""
        self._earlier, suggested = self.pairs, dict[str, str]()
        taken = set()
        for name, tip in match.near_misses:
            if suggested.get(name, LEAVE_OUT) == LEAVE_OUT:
                suggested[name] = LEAVE_OUT if tip in taken else tip
                taken.add(tip)
        self._doubtful = set(suggested)
        rows = suggested | {n: LEAVE_OUT for n in match.unmatched_names if n not in suggested}
        self._tips.setStringList([LEAVE_OUT, *sorted({*match.unmatched_tips, *taken})])
        self.setHorizontalHeaderLabels(list(_HEADINGS[match.role]))
        self.setRowCount(min(len(rows), _MOST_ROWS))
        for row, (name, tip) in zip(range(_MOST_ROWS), rows.items(), strict=False):
            fixed, chosen = QTableWidgetItem(name), QTableWidgetItem(icon("down"), tip)
            fixed.setFlags(Qt.ItemFlag.ItemIsEnabled)
            self.setItem(row, 0, fixed)
            self.setItem(row, 1, chosen)
        self.setVisible(bool(rows))


class _TipChooser(QStyledItemDelegate):
    def __init__(self, tips: QStringListModel) -> None:
        super().__init__(tips)
        self._tips = tips

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        box = QComboBox(parent)
        box.setModel(self._tips)
        box.activated.connect(lambda: self.commitData.emit(box))
        return box
