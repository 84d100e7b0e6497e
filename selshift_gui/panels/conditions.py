"""Add, name, recolour and remove the conditions."""

from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QLineEdit, QWidget

from selshift.data.painting import BACKGROUND, MAX_CONDITIONS, UNKNOWN, Condition, default_condition
from selshift.runtime.errors import SelShiftError
from selshift_gui.dialog import Dialog
from selshift_gui.session import Session
from selshift_gui.style.icons import swatch
from selshift_gui.widgets import STRETCH, button, column, frame, row, scrolling, tooltip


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
        self.entries: list[_Entry] = []
        self._list = column(spacing=6)
        self.new_button = button("Add a condition", self._add_new, "link")
        content = column(self._list, row(self.new_button, STRETCH), STRETCH)
        self.body.addWidget(scrolling(frame(content)))
        for index, condition in enumerate(session.document.painting.conditions):
            self._add(_Entry(condition, index))
        self.resize(540, 340)

    def perform(self) -> None:
        conditions = tuple(entry.condition for entry in self.entries)
        names = {each.name.casefold() for each in conditions}
        if "" in names or len(names) < len(conditions):
            raise SelShiftError("Each condition needs a name of its own.")
        document, brush = self._session.document, self._session.brush
        before = document.painting
        places = np.full(before.num_conditions + 1, BACKGROUND)
        places[UNKNOWN] = UNKNOWN
        for place, entry in enumerate(self.entries):
            if entry.index is not None:
                places[entry.index] = place
        after = replace(before, branches=places[before.branches], conditions=conditions)
        in_hand = int(places[brush.condition]) or 1
        if conditions != before.conditions or not after.same_as(before):
            document.repaint("Edit Conditions", after, document.ties)
            brush.dip(len(conditions) - 1 if self.entries[-1].index is None else in_hand)
        self.accept()

    def _add_new(self) -> None:
        taken = [entry.condition for entry in self.entries]
        offers = map(default_condition, count(2))
        new = next(each for each in offers if each.name not in {c.name for c in taken})
        self._add(entry := _Entry(new, None))
        entry.name.setFocus()
        entry.name.selectAll()

    def _add(self, entry: "_Entry") -> None:
        entry.removed.connect(partial(self._remove, entry))
        self.entries.append(entry)
        self._list.addWidget(entry)
        self._refresh()

    def _remove(self, entry: "_Entry") -> None:
        self.entries.remove(entry)
        entry.hide()
        self._refresh()

    def _refresh(self) -> None:
        self.new_button.setEnabled(len(self.entries) < MAX_CONDITIONS)
        for place, entry in enumerate(self.entries):
            entry.remove_button.setEnabled(place != BACKGROUND and len(self.entries) > 2)


class _Entry(QWidget):
    """One condition's row. `index` is its place in the painting, unless it is new."""

    removed = Signal()

    def __init__(self, condition: Condition, index: int | None) -> None:
        super().__init__()
        self.index, self._colour = index, condition.colour
        self.name, self._well = QLineEdit(condition.name), button("", self._pick_colour)
        self.name.setAccessibleName("Name")
        self._well.setAccessibleName("Colour")
        self._well.setIcon(swatch(self._colour))
        self.remove_button = button("Remove", self.removed.emit)
        self.remove_button.setToolTip(tooltip("Its branches return to the background."))
        self.setLayout(row(self._well, self.name, self.remove_button))

    @property
    def condition(self) -> Condition:
        return Condition(" ".join(self.name.text().split()), self._colour)

    def _pick_colour(self) -> None:
        colour = QColorDialog.getColor(QColor(self._colour), self)
        if colour.isValid():
            self._colour = colour.name()
            self._well.setIcon(swatch(self._colour))
