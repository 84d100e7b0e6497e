"""The line that counts the painting's tips and origins, and says when the design is weak."""

import numpy as np
from PySide6.QtWidgets import QWidget

from selshift.analysis.power import design_warnings
from selshift.data.notice import counted
from selshift.data.painting import UNKNOWN
from selshift_gui.document import Document
from selshift_gui.widgets import STRETCH, Line, Sign, row


class DesignLine(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.counts, self.warning, self._sign = Line(), Line("warning"), Sign("warning", "warning")
        self.setLayout(row(self.counts, self._sign, self.warning, STRETCH, margins=(8, 2, 0, 2)))
        document.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        dataset, ties = self._document.dataset, self._document.ties
        painting, tips = dataset.painting, dataset.tip_conditions
        origins = painting.branches[painting.origins(dataset.tree)]
        parts = [
            f"{painting.conditions[index].name}: {counted(int((tips == index).sum()), 'tip')}, "
            f"{counted(int(count), 'independent origin')}, "
            f"{counted(int((painting.branches[1:] == index).sum()), 'branch', 'branches')}"
            for index, count in zip(*np.unique(origins, return_counts=True), strict=True)
        ] or ["Nothing is painted yet"]
        if unknown := int((tips == UNKNOWN).sum()):
            parts.append(f"{counted(unknown, 'tip')} unknown")
        self.counts.setText("  ·  ".join(parts))
        warnings = [notice.text for notice in design_warnings(dataset)]
        if ties:
            warnings.insert(0, f"{counted(len(ties), 'tie')}: click a ringed branch to settle it.")
        self.warning.setText(" ".join(warnings))
        self._sign.setVisible(bool(warnings))
