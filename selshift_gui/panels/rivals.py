"""Gather rival trees, and run the methods on each."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QCheckBox, QListWidget

from selshift.analysis.analysis import Analysis
from selshift.analysis.detection import run_methods
from selshift.analysis.inputs.named_tips import Group
from selshift.analysis.rivals.gathering import MAX_TREES, Rivals
from selshift.analysis.rivals.running import compare
from selshift.data.notice import listed
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift_gui.dialog import Dialog
from selshift_gui.fields import number, whole_number
from selshift_gui.file_dialogs import ask_for_files, dropped_files
from selshift_gui.panels.duplications import DuplicationsDialog
from selshift_gui.plan import Plan
from selshift_gui.session import Session
from selshift_gui.warmup import BRANCH_LENGTHS, TREE
from selshift_gui.widgets import STRETCH, button, column, frame, label, paragraph, row

_MOVING = "To move a clade by hand, choose its tips in the tree and right-click its new place."


class RivalsDialog(Dialog):
    """`gathered` gives the choices as the dialog closes, so that it can open with them again."""

    gathered = Signal(object)
    compared = Signal()

    def __init__(self, session: Session, plan: Plan, rivals: Rivals) -> None:
        super().__init__(
            session.window,
            "Compare trees",
            f"Runs {plan.title} on your tree and on each rival, with the paint carried over and "
            "the branch lengths refitted. Repeated topologies are dropped.",
            "Compare",
        )
        self._session, self._plan = session, plan
        self._sources: list[Path | tuple[Group, Group]] = []
        self.listing = QListWidget()
        self.listing.setAccessibleName("Files and moves")
        self.listing.setFixedHeight(96)
        for source in *rivals.trees, *rivals.moves:
            self.add(source)
        self.files_button = button("Add files…", self._browse)
        self.remove_button = button("Remove", self._remove)
        files = row(self.listing, column(self.files_button, self.remove_button, STRETCH))
        heading = label("Rival trees from files", "heading")
        self.body.insertLayout(0, column(heading, files, paragraph(_MOVING, "muted"), spacing=4))

        self.burn_in = whole_number(round(100 * rivals.burn_in), 0, 99)
        self.burn_in.setSuffix("%")
        self.sample = whole_number(rivals.sample or 0, 0, MAX_TREES)
        self.sample.setSpecialValueText("all")
        self.sample.setAccessibleName("Trees to take from each file")
        sampling = row(self.burn_in, label("as burn-in, then take"), self.sample, STRETCH)
        self.add_field("In each file, skip", frame(sampling), "For bootstrap or posterior samples.")
        self.infer = QCheckBox("The maximum-likelihood tree")
        self.infer.setChecked(rivals.infer)
        self.add_field("Also", self.infer)
        self.rearrange = QCheckBox("Rearrangements of weak branches, at most")
        self.rearrange.setChecked(rivals.rearrange > 0)
        self.most = whole_number(rivals.rearrange or 10, 1, MAX_TREES)
        self.most.setAccessibleName("Most rearrangements")
        self.add_field("", frame(row(self.rearrange, self.most, STRETCH)))
        self.reconcile = QCheckBox("The tree reconciled with the species tree")
        choose = button("Choose it…", lambda: DuplicationsDialog(session, self).open(), "link")
        self.add_field("", frame(row(self.reconcile, choose, STRETCH)))
        self.weak = number(rivals.weak, 0, 1, decimals=2)
        self.add_field(
            "Weak support is below",
            frame(row(self.weak, STRETCH)),
            "By the tree's own labels, or else by SH-aLRT from the alignment.",
        )
        self.reconcile.setEnabled(False)
        self._on_species()
        session.document.changed.connect(self._on_species)
        self.setAcceptDrops(True)
        self.setMinimumWidth(620)

    @property
    def rivals(self) -> Rivals:
        return Rivals(
            trees=[source for source in self._sources if isinstance(source, Path)],
            burn_in=self.burn_in.value() / 100,
            sample=self.sample.value() or None,
            infer=self.infer.isChecked(),
            rearrange=self.most.value() * self.rearrange.isChecked(),
            moves=[source for source in self._sources if isinstance(source, tuple)],
            species=self._session.document.analysis.species if self.reconcile.isChecked() else None,
            weak=self.weak.value(),
        )

    def add(self, source: Path | tuple[Group, Group]) -> None:
        if isinstance(source, Path):
            text = source.name
        else:
            text = f"Move {listed(source[0], 2)} beside {listed(source[1], 2)}"
        self._sources.append(source)
        self.listing.addItem(text)

    def perform(self) -> None:
        session, plan, rivals = self._session, self._plan, self.rivals
        analysis = session.document.analysis
        plan.check(analysis.dataset)
        if not (self._sources or rivals.infer or rivals.rearrange or rivals.species):
            raise SelShiftError("Add a file of trees, or tick another kind of rival.")
        # The other views need results on the tree as it is.
        missing = [m for m in plan.methods if m not in analysis.runs or analysis.staleness(m)]
        searches = rivals.infer or rivals.rearrange or rivals.species

        def work(job: Job) -> Analysis:
            session.warmup.wait(job, BRANCH_LENGTHS, *plan.steps, *[TREE] * bool(searches))
            options, end = plan.options_in_use, 0.9 if missing else 1
            found = compare(
                analysis, rivals, plan.methods, options, plan.calibrate, job=job.part(0, end)
            )
            runs = missing and run_methods(
                analysis.dataset, missing, options={name: options[name] for name in missing},
                calibrate=plan.calibrate, job=job.part(end, 1),
            )  # fmt: skip
            return replace(found, runs=dict(runs or ()))

        self.run("Comparing trees", work, self._on_compared, seed=plan.seed, threads=plan.threads)

    def done(self, result: int) -> None:
        self.gathered.emit(self.rivals)
        super().done(result)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_files(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self._add_files(dropped_files(event))

    def _browse(self) -> None:
        self._add_files(ask_for_files(self, "Choose files of trees"))

    def _add_files(self, paths: Sequence[Path]) -> None:
        for path in paths:
            if path not in self._sources:
                self.add(path)

    def _remove(self) -> None:
        if self._sources:
            index = self.listing.currentRow() % len(self._sources)
            del self._sources[index]
            self.listing.takeItem(index)

    def _on_species(self) -> None:
        analysis = self._session.document.analysis
        known = bool(analysis.species and analysis.species.covers(analysis.dataset.tree))
        if known != self.reconcile.isEnabled():
            self.reconcile.setEnabled(known)
            self.reconcile.setChecked(known)

    def _on_compared(self, found: Analysis) -> None:
        document = self._session.document
        document.amend(runs={**document.analysis.runs, **found.runs}, comparison=found.comparison)
        self._session.findings.prefer(self._plan.methods[0])
        self.compared.emit()
        self.accept()
