"""Choose the files of a data set, and how to read them."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from selshift.analysis.inputs.choices import Choices
from selshift.analysis.inputs.coding import WrongGeneticCode
from selshift.analysis.loading import Opened, load_alignment, open_inputs
from selshift.data.dataset import Dataset
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift_gui.fields import FileField, code_choice
from selshift_gui.panels.inputs import InputsDialog
from selshift_gui.widgets import button


@dataclass(frozen=True)
class Inputs:
    alignment: Path | None = None
    tree: Path | None = None
    traits: Path | None = None
    choices: Choices = field(default_factory=Choices)

    @property
    def paths(self) -> list[Path]:
        paths = self.alignment, self.tree, self.traits, self.choices.cds
        return list(dict.fromkeys(filter(None, paths)))

    def open(self, job: Job) -> tuple["Inputs", Opened]:
        if not self.alignment:
            raise SelShiftError("Choose an alignment.")
        return self, open_inputs(self.alignment, self.tree, self.traits, self.choices, job)


class OpenDialog(InputsDialog):
    """Emits `opened` with the inputs and their data, or `treeless` with an alignment alone."""

    opened = Signal(object)
    treeless = Signal(object)

    def __init__(self, parent: QWidget, inputs: Inputs) -> None:
        super().__init__(
            parent,
            "Open a gene",
            "Formats are recognised from the contents, and your files are never changed. Prefer a "
            "species tree: convergence can pull unrelated species together in the gene's own tree.",
            "Open",
        )
        choices = inputs.choices
        self.alignment = self.add_field(
            "Alignment", FileField("Codons or protein: FASTA, PHYLIP, NEXUS…", inputs.alignment)
        )
        self.tree = self.add_field(
            "Tree", FileField("Newick or NEXUS, painted or not", inputs.tree)
        )
        self.infer_button = button(
            "No tree? Infer one from the alignment…", self._read_alignment, "link"
        )
        self.form.addRow("", self.infer_button)
        self.add_trait_fields("Optional: CSV, TSV or Excel", inputs.traits, choices)
        self.cds = self.add_field(
            "Coding sequences",
            FileField("Optional: to thread onto a protein alignment", choices.cds),
            "Unaligned coding sequences, which turn a protein alignment into codons.",
        )
        self.code = self.add_field("Genetic code", code_choice(choices.code))
        self.add_tree_number(choices.tree_number)
        for each in self.alignment, self.tree, self.traits, self.cds:
            each.changed.connect(self._on_files_changed)
        self._show_what_applies()
        (self.tree if inputs.alignment and not inputs.tree else self.alignment).setFocus()

    def perform(self) -> None:
        choices = replace(
            self.trait_choices,
            code=self.code.currentData(),
            cds=self.cds.path,
            tree_number=self.tree_number.value() or None,
        )
        inputs = Inputs(self.alignment.path, self.tree.path, self.traits.path, choices)
        self.run("Opening", inputs.open, self._on_opened)

    def fail(self, error: Exception) -> None:
        if isinstance(error, WrongGeneticCode) and error.codes:
            self.code.setFocus()
        super().fail(error)

    def _read_alignment(self) -> None:
        path, code, cds = self.alignment.path, self.code.currentData(), self.cds.path
        if path and not self.runner.current:
            self.run(
                "Opening",
                lambda job: load_alignment(path, code=code, cds=cds, job=job),
                self._on_read,
            )

    def _on_read(self, dataset: Dataset) -> None:
        self.accept()
        self.treeless.emit(dataset)

    def _on_opened(self, result: tuple[Inputs, Opened]) -> None:
        self.accept()
        self.opened.emit(result)

    def _on_files_changed(self) -> None:
        self.names.start({})
        self._show_what_applies()

    def _show_what_applies(self) -> None:
        self.form.setRowVisible(self.infer_button, bool(self.alignment.path and not self.tree.path))
        self.show_trait_fields()
