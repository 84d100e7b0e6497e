"""The line that counts the painting's tips and origins, and says when the design is weak."""

import numpy as np
from PySide6.QtWidgets import QSizePolicy, QWidget

from selshift.analysis.design import design_warnings
from selshift.data.dataset import Dataset
from selshift.data.notice import counted
from selshift.data.painting import UNKNOWN
from selshift_gui.document import Document
from selshift_gui.views.gradient_key import GradientKey
from selshift_gui.widgets import Line, Sign, row


class DesignLine(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.counts, self.warning, self._sign = Line(), Line("warning"), Sign("warning", "warning")
        self.warning.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.key = GradientKey()
        layout = row(self.counts, self.key, self._sign, self.warning, margins=(8, 2, 0, 2))
        layout.setStretch(3, 1)
        self.setLayout(layout)
        document.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        dataset, ties = self._document.dataset, self._document.ties
        painting, tips = dataset.painting, dataset.tip_conditions
        origins = painting.branches[painting.origins(dataset.tree)]
        parts = [
            _describe(dataset, index, count)
            for index, count in zip(*np.unique(origins, return_counts=True), strict=True)
        ] or ["Nothing is painted yet"]
        if gradient := dataset.gradient:
            parts = [f"{gradient.trait.title}: {counted(len(gradient.known), 'tip')}"]
        self.key.show_gradient(gradient)
        if unknown := int((tips == UNKNOWN).sum()):
            parts.append(f"{counted(unknown, 'tip')} unknown")
        self.counts.setText("  ·  ".join(parts))
        warnings = [notice.text for notice in design_warnings(dataset)]
        if ties:
            warnings.insert(
                0, f"{counted(len(ties), 'tie')}: click a ring to paint that branch alone."
            )
        self.warning.setText(" ".join(warnings))
        self._sign.setVisible(bool(warnings))


def _describe(dataset: Dataset, condition: int, origins: int) -> str:
    tree, painted = dataset.tree, dataset.painting.branches == condition
    counts = (
        counted(int(painted[tree.tips].sum()), "tip"),
        counted(int(origins), "independent origin"),
        counted(int(painted[1:].sum()), "branch", "branches"),
    )
    text = f"{dataset.painting.conditions[condition].name}: {', '.join(counts)}"
    if tree.total_length > 0:
        text += f" ({tree.lengths[painted].sum() / tree.total_length:.0%} of the length)"
    return text
