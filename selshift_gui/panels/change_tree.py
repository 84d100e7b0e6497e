"""Put the open alignment on another tree."""

from pathlib import Path

from selshift.analysis.inputs.choices import Choices
from selshift.analysis.loading import Opened, change_tree
from selshift.runtime.errors import SelShiftError
from selshift_gui.fields import FileField
from selshift_gui.panels.inputs import InputsDialog
from selshift_gui.session import Session


class ChangeTreeDialog(InputsDialog):
    def __init__(self, session: Session, path: Path | None = None) -> None:
        super().__init__(
            session.window,
            "Use another tree",
            "The alignment, notes and numbering stay. Unless the new tree is painted, the paint "
            "is carried over to it. Undo brings the present tree back.",
            "Use this tree",
        )
        self._session = session
        self.tree = self.add_field("Tree", FileField("Newick or NEXUS", path))
        self.add_tree_number(None)
        self.tree.changed.connect(lambda: self.names.start({}))

    def perform(self) -> None:
        dataset, path = self._session.document.dataset, self.tree.path
        if not path:
            raise SelShiftError("Choose the tree first.")
        choices = Choices(pairs=self.names.pairs, tree_number=self.tree_number.value() or None)
        self.run("Opening", lambda job: change_tree(dataset, path, choices, job), self._on_changed)

    def _on_changed(self, opened: Opened) -> None:
        self._session.document.replace_dataset("Change Tree", opened.dataset, opened.ties.tolist())
        self.accept()
