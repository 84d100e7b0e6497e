"""Add, name and recolour the conditions."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QLineEdit, QPushButton

from selshift.data.painting import MAX_CONDITIONS, Condition, default_condition
from selshift.runtime.errors import SelShiftError
from selshift_gui.dialog import Dialog
from selshift_gui.session import Session
from selshift_gui.style.icons import swatch
from selshift_gui.widgets import STRETCH, button, column, frame, row, scrolling


class ConditionsDialog(Dialog):
    def __init__(self, session: Session) -> None:
        super().__init__(
            session.window,
            "Conditions",
            "The first condition is the background. Each of the others gets a profile of its own. "
            "The colours offered at first can be told apart by colour-blind readers.",
            "Apply",
        )
        self._session = session
        self.names: list[QLineEdit] = []
        self._colours: list[str] = []
        self._list = column(spacing=6)
        self.add_button = button("Add a condition", self._add_new, "link")
        content = column(self._list, row(self.add_button, STRETCH), STRETCH)
        self.body.addWidget(scrolling(frame(content)))
        for condition in session.document.painting.conditions:
            self._add(condition)
        self.resize(540, 380)

    def perform(self) -> None:
        names = [" ".join(field.text().split()) for field in self.names]
        if "" in names or len({name.casefold() for name in names}) < len(names):
            raise SelShiftError("Each condition needs a name of its own.")
        document, conditions = self._session.document, tuple(map(Condition, names, self._colours))
        before = document.painting.conditions
        if conditions != before:
            document.repaint(
                "Edit Conditions", replace(document.painting, conditions=conditions), document.ties
            )
        if len(conditions) > len(before):
            self._session.brush.dip(len(conditions) - 1)
        self.accept()

    def _add_new(self) -> None:
        self._add(default_condition(len(self.names)))
        self.names[-1].setFocus()
        self.names[-1].selectAll()

    def _add(self, condition: Condition) -> None:
        name, well = QLineEdit(condition.name), QPushButton(swatch(condition.colour), "")
        name.setAccessibleName(f"Name of condition {len(self.names) + 1}")
        well.setAccessibleName(f"Colour of condition {len(self.names) + 1}")
        well.setAutoDefault(False)
        well.clicked.connect(partial(self._pick_colour, len(self.names), well))
        self.names.append(name)
        self._colours.append(condition.colour)
        self._list.addLayout(row(well, name))
        self.add_button.setEnabled(len(self.names) < MAX_CONDITIONS)

    def _pick_colour(self, index: int, well: QPushButton, *_: object) -> None:
        colour = QColorDialog.getColor(QColor(self._colours[index]), self)
        if colour.isValid():
            self._colours[index] = colour.name()
            well.setIcon(swatch(colour.name()))
