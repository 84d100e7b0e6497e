"""What a tree search found: the estimates, and a ranking from which to choose a tree."""

from PySide6.QtWidgets import QFrame

from selshift.analysis.tree_inference import InferredTree, Ranking
from selshift.report.tree_results import RANKING_HEADER, estimates, ranking_rows
from selshift_gui.views.text_table import TextTable
from selshift_gui.widgets import Callout, column, paragraph


class InferredTrees(QFrame):
    """The last column has each tree's Robinson–Foulds distance from the chosen one."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._ranking: Ranking | None = None
        self.chosen: InferredTree | None = None
        self.headline, self._details = paragraph(role="heading"), paragraph(role="muted")
        self.warning = Callout()
        self.table = TextTable([*RANKING_HEADER[:-1], "RF to chosen"], most_rows=6)
        self.table.setSelectionMode(TextTable.SelectionMode.SingleSelection)
        self.table.selectionModel().currentRowChanged.connect(self._describe)
        self.setLayout(column(self.headline, self._details, self.warning, self.table, margins=14))

    def show_ranking(self, ranking: Ranking) -> None:
        self._ranking = ranking
        self.table.show_rows(ranking_rows(ranking))
        self.table.selectRow(0)
        self.table.setVisible(len(ranking.trees) > 1)

    def _describe(self) -> None:
        place = self.table.currentIndex().row()
        if self._ranking is None or not 0 <= place < len(self._ranking.trees):
            return
        self.chosen = tree = self._ranking.trees[place]
        for row, distance in enumerate(self._ranking.distances[place]):
            if cell := self.table.cells.item(row, len(RANKING_HEADER) - 1):
                cell.setText(f"{distance:.2f}")
        self.headline.setText(f"{tree.model}: log-likelihood {tree.lnl:.2f}")
        found = (f"{name.replace('_', ' ')} {value}" for name, value in estimates(tree).items())
        self._details.setText("Estimates: " + "; ".join(found) + ".")
        self.warning.say(" ".join(notice.text for notice in tree.notices if notice.warning))
