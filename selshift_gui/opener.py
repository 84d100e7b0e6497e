"""From whatever files the user gives to a new document, or to the dialog that asks for the rest."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from selshift.analysis.analysis import Analysis
from selshift.analysis.examples import EXAMPLES, example
from selshift.analysis.inputs.choices import Choices
from selshift.analysis.inputs.names import NameMatch
from selshift.analysis.inputs.sorting import sort_files
from selshift.analysis.loading import Opened
from selshift.analysis.storage import SUFFIX, is_analysis_file, open_analysis
from selshift.data.dataset import Dataset
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift_gui.document import Document
from selshift_gui.file_dialogs import ask_for_files
from selshift_gui.jobs import Runner, Task
from selshift_gui.messages import ask
from selshift_gui.panels.change_tree import ChangeTreeDialog
from selshift_gui.panels.infer_tree import InferTreeDialog
from selshift_gui.panels.open_files import Inputs, OpenDialog
from selshift_gui.panels.simulate import SimulateDialog
from selshift_gui.panels.traits import TraitsDialog
from selshift_gui.scan.commands import Scans
from selshift_gui.session import Session
from selshift_gui.settings import remember_files
from selshift_gui.warmup import TREE, Warmup


class Opener(QObject):
    """Nothing that is open is touched until the new document is ready.

    Attributes:
        session: What is open now, to which a lone tree or trait table may be applied.
    """

    opened = Signal(object)

    def __init__(self, window: QWidget, runner: Runner, warmup: Warmup) -> None:
        super().__init__(window)
        self._window, self._runner, self._warmup = window, runner, warmup
        self.scans = Scans(window, warmup)
        self.scans.gene_opened.connect(self.opened)
        self.session: Session | None = None
        self._task: Task | None = None
        self._origins = WeakKeyDictionary[Document, tuple[Inputs, Mapping[str, NameMatch]]]()

    @property
    def can_reopen(self) -> bool:
        return bool(self.session and self.session.document in self._origins)

    def ask(self) -> None:
        if paths := ask_for_files(self._window, "Open an alignment and its tree, or an analysis"):
            self.open_files(paths)

    def open_files(self, paths: Sequence[Path], choices: Mapping[str, Any] | None = None) -> None:
        if len(paths) == 1 and paths[0].is_dir():
            self.scans.open_folder(paths[0])
        else:
            self._start(lambda job: _recognise(paths, choices or {}), self._on_recognised)

    def open_example(self, name: str = "simulated") -> None:
        self._start(
            lambda job: example(name), partial(self._open_dataset, suggested=EXAMPLES[name].methods)
        )

    def simulate(self) -> None:
        dataset = self.session.document.dataset if self.session else None
        dialog = SimulateDialog(self._window, self._warmup, dataset)
        dialog.simulated.connect(self._open_dataset)
        dialog.open()

    def reopen(self) -> None:
        """Offer the same files again, with the names that found no partner."""
        assert self.session
        inputs, matches = self._origins[self.session.document]
        dialog = self.complete(inputs)
        for match in matches.values():
            if match.unmatched_names and match.unmatched_tips:
                dialog.names.offer(match)
                dialog.grow()
                break

    def complete(self, inputs: Inputs, error: Exception | None = None) -> OpenDialog:
        dialog = OpenDialog(self._window, inputs)
        dialog.opened.connect(self._on_opened)
        dialog.treeless.connect(self._infer_tree)
        dialog.open()
        if error:
            dialog.fail(error)
        return dialog

    def _start(
        self,
        work: Callable[[Job], object],
        done: Callable[..., object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        if self._task:
            self._task.cancel()
        self._task = self._runner.start("Opening", work, done, failed=failed)

    def _on_recognised(self, found: Inputs | tuple[Analysis, Path]) -> None:
        if isinstance(found, tuple):
            remember_files(found[1])
            self.opened.emit(Document(*found))
        elif found.alignment and found.tree:
            self._start(found.open, self._on_opened, partial(self.complete, found))
        elif self.session and found.paths == [found.traits]:
            TraitsDialog(self.session, found.traits).open()
        elif self.session and found.paths == [found.tree]:
            answers = ["Use for this gene", "Start another gene"]
            answer = ask(self._window, f"{found.paths[0].name} is a tree.", answers)
            if answer == answers[0]:
                ChangeTreeDialog(self.session, found.tree).open()
            elif answer:
                self.complete(found)
        else:
            self.complete(found)

    def _infer_tree(self, dataset: Dataset) -> None:
        dialog = InferTreeDialog(self._window, dataset, lambda job: self._warmup.wait(job, TREE))
        dialog.inferred.connect(self._on_inferred)
        dialog.open()

    def _on_inferred(self, dataset: Dataset) -> None:
        document = Document(Analysis(dataset))
        document.mark_unsaved()  # The tree is in no file, and may have taken long to find.
        self.opened.emit(document)

    def _on_opened(self, result: tuple[Inputs, Opened]) -> None:
        inputs, opened = result
        usual = vars(Choices(cds=inputs.choices.cds))
        chosen = {key: value for key, value in vars(inputs.choices).items() if value != usual[key]}
        remember_files(*inputs.paths, **chosen)
        document = Document(Analysis(opened.dataset))
        document.ties = frozenset(opened.ties.tolist())
        self._origins[document] = inputs, opened.matches
        self.opened.emit(document)

    def _open_dataset(self, dataset: Dataset, suggested: tuple[str, ...] = ()) -> None:
        document = Document(Analysis(dataset))
        document.suggested = suggested
        self.opened.emit(document)


def _recognise(paths: Sequence[Path], choices: Mapping[str, Any]) -> Inputs | tuple[Analysis, Path]:
    paths = list(dict.fromkeys(paths))
    for path in paths:
        if path.suffix == SUFFIX or is_analysis_file(path):
            if len(paths) > 1:
                raise SelShiftError(f"{path.name} is a whole analysis. Open it by itself.")
            return open_analysis(path), path
    found = sort_files(paths).get
    return Inputs(
        found("alignment"), found("tree"), found("traits"), Choices(cds=found("cds"), **choices)
    )
