"""What the dialogs for opening files and for painting from traits have in common."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from selshift.analysis.inputs.choices import Choices
from selshift.analysis.inputs.names import NameMismatch
from selshift.analysis.inputs.trait_table import TraitColumnNeeded
from selshift.runtime.errors import SelShiftError
from selshift_gui.dialog import Dialog
from selshift_gui.fields import FileField, choice, whole_number
from selshift_gui.panels.names import NamePairs

_SCALES = {
    "auto": "Whatever suits them",
    "linear": "A continuous trait",
    "log": "A continuous trait, on a log scale",
    "halves": "Two conditions: the lower and the higher half",
    "states": "The names of states",
}


class InputsDialog(Dialog):
    """Fields for a trait table, and for whatever the loader turns out to need from the user."""

    def __init__(self, parent: QWidget, title: str, introduction: str, verb: str) -> None:
        super().__init__(parent, title, introduction, verb)
        self.names = NamePairs()
        self.body.addWidget(self.names, 1)
        self.setMinimumWidth(640)

    def add_tree_number(self, number: int | None) -> None:
        self.tree_number = whole_number(number or 0)
        self.tree_number.setSpecialValueText("The first")
        self.add_field("Tree number", self.tree_number, "For a file of several trees.")

    def add_trait_fields(self, placeholder: str, path: Path | None, choices: Choices) -> None:
        self.traits = self.add_field(
            "Trait table",
            FileField(placeholder, path),
            "A column of names, and one of states or numbers.",
        )
        self.column = self.add_field("Trait column", QComboBox(editable=True))
        self.column.setEditText(choices.trait_column or "")
        typed = self.column.lineEdit()
        assert typed
        typed.setPlaceholderText("Found automatically")
        self.scale = self.add_field(
            "Read numbers as",
            choice(_SCALES, choices.trait_scale),
            "Measurements are a continuous trait, on a log scale if they span orders of magnitude.",
        )
        self.background = self.add_field(
            "Background state",
            QLineEdit(choices.background or "", placeholderText="0, no, or the ancestral state"),
        )
        self.ancestors = self.add_field(
            "Paint ancestors by",
            choice({"parsimony": "Parsimony", "ml": "Maximum likelihood"}, choices.ancestors),
            "Parsimony takes the fewest changes; maximum likelihood also weighs branch lengths.",
        )
        self.names.start(choices.pairs)

    def show_trait_fields(self) -> None:
        """Those that matter only with a table."""
        for each in self.column, self.scale, self.background, self.ancestors:
            self.form.setRowVisible(each, self.traits.path is not None)

    @property
    def trait_choices(self) -> Choices:
        if not self.traits.path:
            return Choices(pairs=self.names.pairs)
        return Choices(
            pairs=self.names.pairs,
            trait_column=self.column.currentText().strip() or None,
            trait_scale=self.scale.currentData(),
            background=self.background.text().strip() or None,
            ancestors=self.ancestors.currentData(),
        )

    def fail(self, error: Exception) -> None:
        if isinstance(error, NameMismatch) and error.match:
            self.names.offer(error.match)
            error = SelShiftError(
                f"{error} Check the pairs above, and press {self.main_button.text()}."
            )
            self.main_button.setFocus()
        elif isinstance(error, TraitColumnNeeded):
            self.column.clear()
            self.column.addItems(error.columns)
            self.column.setFocus()
        super().fail(error)
