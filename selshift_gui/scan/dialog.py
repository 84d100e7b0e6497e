"""Set up a scan, try it dry, and run it."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from selshift.analysis.inputs.choices import Choices
from selshift.data.genetic_code import genetic_codes
from selshift.detectors.interface import DEFAULT_FDR, OptionValue
from selshift.detectors.registry import DEFAULT_METHODS, DETECTORS
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift.scan.results import ScanResults
from selshift.scan.scanning import DryRun, Scan
from selshift_gui.dialog import (
    Dialog,
    FileField,
    add_row,
    choice,
    form,
    number,
    option_field,
    whole_number,
)
from selshift_gui.messages import for_window
from selshift_gui.panels.inputs import InputsDialog
from selshift_gui.scan.genes import GenePane
from selshift_gui.warmup import Warmup
from selshift_gui.widgets import STRETCH, Callout, button, column, frame, label, row, tooltip

_PARALOGUES = {
    "drop": "Leave that species out",
    "longest": "Keep the longest copy",
    "skip": "Skip the gene",
}


class DryRunDialog(Dialog):
    def __init__(self, parent: QWidget, trial: DryRun) -> None:
        super().__init__(parent, "Dry run", trial.summary, "Scan")
        self.close_button.setText("Back")
        self.genes = GenePane()
        self.genes.show_genes(trial.genes, None)
        self.body.addWidget(frame(column(self.genes, margins=3), "card"), 1)
        self.resize(1000, 600)


class ScanDialog(InputsDialog):
    scanned = Signal(object)

    def __init__(self, parent: QWidget, warmup: Warmup, folder: Path | None = None) -> None:
        super().__init__(
            parent,
            "Scan a genome",
            "The species tree is painted once, and then pruned for each gene. You can stop at any "
            "time: a scan with the same results folder goes on from there.",
            "Scan",
        )
        self._warmup = warmup
        self.alignments = self.add_field(
            "Alignments", FileField("A folder with a file for each gene", folder, folder=True)
        )
        self.tree = self.add_field(
            "Species tree",
            FileField("Newick or NEXUS, painted or not"),
            "Or type or drop a folder that has a tree for each gene, named as its alignment is.",
        )
        self.outgroup = self.add_field(
            "Outgroup", QLineEdit(placeholderText="Optional: tips to root on, with commas between")
        )
        self.add_trait_fields("Unless the tree is painted: CSV, TSV or Excel", None, Choices())
        self.output = self.add_field("Results", FileField("A folder of its own", folder=True))
        self._add_methods()
        self._add_settings()

        self.earlier = Callout()
        self.body.addWidget(self.earlier)
        self.dry_run_button = button("Dry run", self._try_dry)
        self.dry_run_button.setToolTip(tooltip("Check every gene, and estimate time and disk."))
        self.buttons.addButton(self.dry_run_button, self.buttons.ButtonRole.ActionRole)
        self.runner.changed.connect(self._enable_dry_run)
        self.traits.changed.connect(self.show_trait_fields)
        self.traits.changed.connect(self.grow)
        self.show_trait_fields()
        self.setMinimumWidth(820)

    def perform(self) -> None:
        self._start("Scanning", Scan.run, self._on_scanned)

    def _add_methods(self) -> None:
        self.methods, grid = {}, QGridLayout()
        grid.setContentsMargins(0, 5, 0, 2)
        for index, (name, detector) in enumerate(DETECTORS.items()):
            self.methods[name] = QCheckBox(detector.title)
            self.methods[name].setChecked(name in DEFAULT_METHODS)
            self.methods[name].setToolTip(tooltip(detector.summary))
            grid.addWidget(self.methods[name], *divmod(index, 5))
        self.calibrate = QCheckBox("Always calibrate")
        self.calibrate.setToolTip(tooltip("By simulation. Done in any case with Profile Bayes."))
        grid.addWidget(self.calibrate, len(DETECTORS) // 5, 4)
        self.add_field("Methods", frame(grid))
        self._options: dict[str, dict[str, Callable[[], OptionValue]]] = {}
        for name, detector in DETECTORS.items():
            self._options[name] = {}
            for option in detector.options:
                editor, self._options[name][option.name] = option_field(option, option.default)
                self.add_field(f"{detector.title}: {option.title}", editor, option.description)
                self.form.setRowVisible(editor, self.methods[name].isChecked())
                self.methods[name].toggled.connect(partial(self.form.setRowVisible, editor))
            self.methods[name].toggled.connect(self.grow)

    def _add_settings(self) -> None:
        self.minimums = {
            "min_foreground": ("foreground and", whole_number(0, 0, 9999)),
            "min_background": ("background species,", whole_number(0, 0, 9999)),
            "min_origins": ("origins", whole_number(0, 0, 9999)),
        }
        parts: list[QWidget] = []
        for key, (words, box) in self.minimums.items():
            box.setAccessibleName(key.replace("min_", "Minimum: "))
            box.setFixedWidth(74)
            parts += [box, label(words)]
        self.add_field("Genes need", frame(row(*parts, STRETCH)), "Genes with fewer are skipped.")

        codes = {each: f"{each}. {code.name}" for each, code in genetic_codes().items()}
        self.code, self.paralogues = choice(codes), choice(_PARALOGUES)
        self.fdr = number(DEFAULT_FDR, 0.0001, 0.5, decimals=4)
        self.prefilter = number(0, 0, 0.999, decimals=3)
        self.prefilter.setSpecialValueText("Off")
        self.prefilter.setToolTip(tooltip("Fit only the sites with at most this Multinomial p."))
        self.paralogues.setToolTip(tooltip("When a species has several sequences in a gene."))
        left, right = form(), form()
        add_row(left, "Genetic code", self.code)
        add_row(left, "Paralogues", self.paralogues)
        add_row(right, "False discovery rate", self.fdr)
        add_row(right, "Prefilter", self.prefilter)
        both = row(left, right, spacing=24)
        both.setStretch(0, 3)
        both.setStretch(1, 2)
        self.body.insertLayout(1, both)

    def _try_dry(self) -> None:
        self.problem.say("")
        try:
            self._start("Checking", Scan.dry_run, self._on_tried)
        except SelShiftError as error:
            self.fail(error)

    def _start(self, title: str, step: Callable[..., Any], done: Callable[[Any], None]) -> None:
        folder, tree = self.alignments.path, self.tree.path
        if not (folder and tree):
            raise SelShiftError("Choose a folder of alignments, and a tree.")
        output = self.output.path or Path(f"{folder.absolute()}-scan")
        self.output.line.setText(str(output))
        methods = [name for name, box in self.methods.items() if box.isChecked()]
        traits, code = self.traits.path, self.code.currentData()
        settings: dict[str, Any] = {
            **vars(self.trait_choices),
            **{key: box.value() for key, (_, box) in self.minimums.items()},
            "code": None if code == 1 else code,
            "outgroup": self.outgroup.text().strip() or None,
            # Left as they were, the methods are whichever defaults suit the trait.
            "methods": None if tuple(methods) == DEFAULT_METHODS else methods,
            "options": {m: {k: read() for k, read in self._options[m].items()} for m in methods},
            "calibrate": self.calibrate.isChecked(),
            "fdr": self.fdr.value(),
            "prefilter": self.prefilter.value() or None,
            "paralogues": self.paralogues.currentData(),
        }

        def work(job: Job) -> Iterator[Callable[[], None]]:
            reading = job.part(0, 0.02)
            scan = Scan.prepare(folder, tree, traits, output=output, job=reading, **settings)
            notices = [*scan.notices, *scan.earlier_work()]
            yield partial(self._warn, " ".join(n.text for n in notices if n.warning))
            self._warmup.wait(job, *methods)
            yield partial(done, step(scan, None, job.part(0.02, 1)))

        self.run(title, work, lambda show: show())

    def _warn(self, text: str) -> None:
        self.earlier.say(for_window(text))
        self.grow()

    def _on_tried(self, trial: DryRun) -> None:
        self.trial = DryRunDialog(self, trial)
        self.trial.accepted.connect(self.main_button.click)
        self.trial.open()

    def _on_scanned(self, results: ScanResults) -> None:
        self.accept()
        self.scanned.emit(results)

    def _enable_dry_run(self) -> None:
        self.dry_run_button.setEnabled(self.runner.current is None)
