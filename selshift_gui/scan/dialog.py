"""Set up a scan, try it dry, and run it."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from selshift.analysis.inputs.choices import Choices
from selshift.detectors.interface import DEFAULT_FDR
from selshift.detectors.registry import DEFAULT_METHODS
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift.scan.results import ScanResults
from selshift.scan.scanning import DryRun, Scan
from selshift_gui.dialog import Dialog
from selshift_gui.fields import FileField, choice, code_choice, number, whole_number
from selshift_gui.messages import for_window
from selshift_gui.panels.inputs import InputsDialog
from selshift_gui.panels.methods import PlanEditor
from selshift_gui.plan import Plan
from selshift_gui.scan.genes import GeneTable
from selshift_gui.warmup import Warmup
from selshift_gui.widgets import STRETCH, Callout, column, frame, label, row, scrolling, tooltip

_PARALOGUES = {
    "drop": "Leave that species out",
    "longest": "Keep the longest copy",
    "skip": "Skip the gene",
}


class DryRunDialog(Dialog):
    def __init__(self, parent: QWidget, trial: DryRun) -> None:
        super().__init__(parent, "Dry run", trial.summary, "Scan")
        self.close_button.setText("Back")
        self.genes = GeneTable()
        self.genes.show_genes(trial.genes, None)
        self.body.addWidget(frame(column(self.genes, margins=3), "card"), 1)
        self.resize(1120, 600)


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
        self._add_settings()
        self.editor = PlanEditor(Plan(), DEFAULT_FDR)
        self.body.removeItem(self.form)
        both = row(scrolling(frame(column(self.form, STRETCH))), self.editor, spacing=24)
        both.setStretch(0, 3)
        both.setStretch(1, 2)
        self.body.insertLayout(0, both, 3)

        self.earlier = Callout()
        self.body.addWidget(self.earlier)
        self.dry_run_button = self.add_button(
            "Dry run", lambda: self._start("Checking", Scan.dry_run, self._on_tried)
        )
        self.dry_run_button.setToolTip(tooltip("Check every gene, and estimate time and disk."))
        self.traits.changed.connect(self.show_trait_fields)
        self.show_trait_fields()
        self.setMinimumWidth(1000)
        self.resize(1120, 680)

    def perform(self) -> None:
        self._start("Scanning", Scan.run, self._on_scanned)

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

        self.code = self.add_field("Genetic code", code_choice())
        self.paralogues = self.add_field(
            "Paralogues", choice(_PARALOGUES), "When a species has several sequences in a gene."
        )
        self.prefilter = number(0, 0, 0.999, decimals=3)
        self.prefilter.setSpecialValueText("Off")
        self.add_field(
            "Prefilter", self.prefilter, "Fit only the sites with at most this Multinomial p."
        )
        self.scheduler = self.add_field(
            "Cluster",
            QLineEdit(placeholderText="Optional: a Dask scheduler, such as tls://host:8786"),
            "Its workers must see the files and the results folder under the same paths.",
        )

    def _start(self, title: str, step: Callable[..., Any], done: Callable[[Any], None]) -> None:
        folder, tree = self.alignments.path, self.tree.path
        if not (folder and tree):
            raise SelShiftError("Choose a folder of alignments, and a tree.")
        output = self.output.path or Path(f"{folder.absolute()}-scan")
        self.output.line.setText(str(output))
        plan, traits = self.editor.plan, self.traits.path
        scheduler = self.scheduler.text().strip() or None
        settings: dict[str, Any] = {
            **vars(self.trait_choices),
            **{key: box.value() for key, (_, box) in self.minimums.items()},
            "code": self.code.currentData(),
            "outgroup": self.outgroup.text().strip() or None,
            # Left as they were, the methods are whichever defaults suit the trait.
            "methods": None if plan.methods == DEFAULT_METHODS else plan.methods,
            "options": plan.options_in_use,
            "calibrate": plan.calibrate,
            "fdr": self.editor.fdr.value(),
            "prefilter": self.prefilter.value() or None,
            "paralogues": self.paralogues.currentData(),
        }

        def work(job: Job) -> Iterator[Callable[[], None]]:
            reading = job.part(0, 0.02)
            scan = Scan.prepare(folder, tree, traits, output=output, job=reading, **settings)
            notices = [*scan.notices, *scan.earlier_work()]
            yield partial(self._warn, " ".join(n.text for n in notices if n.warning))
            self._warmup.wait(job, *plan.steps)
            yield partial(done, step(scan, scheduler, job.part(0.02, 1)))

        self.run(title, work, lambda show: show(), seed=plan.seed, threads=plan.threads)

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
