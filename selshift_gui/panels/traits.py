"""Paint the open tree from a table of traits."""

from pathlib import Path

from selshift.analysis.inputs.choices import Choices
from selshift.analysis.loading import Opened, paint_from_traits
from selshift.runtime.errors import SelShiftError
from selshift_gui.panels.inputs import InputsDialog
from selshift_gui.session import Session


class TraitsDialog(InputsDialog):
    def __init__(self, session: Session, path: Path | None = None) -> None:
        super().__init__(
            session.window,
            "Paint from a trait table",
            "Tips take their states or values from the table, and ancestors are reconstructed. "
            "Branches that could as well be in another state are ringed, for you to settle.",
            "Paint",
        )
        self._session = session
        self.add_trait_fields("CSV, TSV or Excel", path, Choices())
        self.traits.changed.connect(lambda: self.names.start({}))

    def perform(self) -> None:
        dataset, path, choices = (
            self._session.document.dataset,
            self.traits.path,
            self.trait_choices,
        )
        if not path:
            raise SelShiftError("Choose the table first.")
        self.run(
            "Painting", lambda job: paint_from_traits(dataset, path, choices, job), self._on_painted
        )

    def _on_painted(self, opened: Opened) -> None:
        self._session.document.replace_dataset(
            "Paint from Traits", opened.dataset, opened.ties.tolist()
        )
        self._session.brush.dip(1)
        self.accept()
