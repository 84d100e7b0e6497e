"""What a tree search found: the estimates, and a ranking from which to choose a tree."""

from PySide6.QtWidgets import QFrame, QTreeWidget, QTreeWidgetItem

from selshift.analysis.tree_inference import InferredTree, Ranking
from selshift.report.tree_results import RANKING_HEADER, estimates, ranking_rows
from selshift_gui.widgets import Callout, column, paragraph

_TABLE_HEIGHT, _GAP = 170, 16


class InferredTrees(QFrame):
    """The last column has each tree's Robinson–Foulds distance from the chosen one."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._ranking: Ranking | None = None
        self.chosen: InferredTree | None = None
        self.headline, self._details = paragraph(role="heading"), paragraph(role="muted")
        self.warning = Callout()
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setFrameShape(QFrame.Shape.NoFrame)
        self.table.setHeaderLabels([*RANKING_HEADER[:-1], "RF to chosen"])
        self.table.setAccessibleName("Models, best first")
        self.table.setMinimumHeight(_TABLE_HEIGHT)
        self.table.currentItemChanged.connect(self._describe)
        self.setLayout(column(self.headline, self._details, self.warning, self.table, margins=14))

    def show_ranking(self, ranking: Ranking) -> None:
        self.table.clear()
        self._ranking = ranking
        items = [QTreeWidgetItem(row) for row in ranking_rows(ranking)]
        self.table.addTopLevelItems(items)
        self.table.setCurrentItem(items[0])
        for index in range(len(RANKING_HEADER) - 1):
            self.table.resizeColumnToContents(index)
            self.table.setColumnWidth(index, self.table.columnWidth(index) + _GAP)
        self.table.setVisible(len(items) > 1)

    def _describe(self, item: QTreeWidgetItem | None) -> None:
        if item is None or self._ranking is None:
            return
        place = self.table.indexOfTopLevelItem(item)
        self.chosen = tree = self._ranking.trees[place]
        for index, distance in enumerate(self._ranking.distances[place]):
            if other := self.table.topLevelItem(index):
                other.setText(len(RANKING_HEADER) - 1, f"{distance:.2f}")
        self.headline.setText(f"{tree.model}: log-likelihood {tree.lnl:.2f}")
        found = (f"{name.replace('_', ' ')} {value}" for name, value in estimates(tree).items())
        self._details.setText("Estimates: " + "; ".join(found) + ".")
        self.warning.say(" ".join(notice.text for notice in tree.notices if notice.warning))
