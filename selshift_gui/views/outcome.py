"""What a dialog's computation found: a headline and its details, beside a chart."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame

from selshift_gui.views.chart import Chart
from selshift_gui.widgets import STRETCH, column, paragraph, row


class Outcome(QFrame):
    """Hidden until there is something to describe."""

    def __init__(self, x_title: str, y_title: str, whole_x: bool = False) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.headline, self._details = paragraph(role="heading"), paragraph(role="muted")
        self.chart = Chart(x_title, y_title, whole_x)
        both = row(
            column(self.headline, self._details, STRETCH), self.chart, spacing=18, margins=14
        )
        both.setStretch(0, 1)
        both.setStretch(1, 1)
        self.setLayout(both)
        self.hide()

    def describe(self, sentences: Sequence[str]) -> None:
        self.headline.setText(sentences[0])
        self._details.setText(" ".join(sentences[1:]))
        self.show()
