"""Mark the gene tree's duplications, by a species tree."""

from PySide6.QtWidgets import QWidget

from selshift.analysis.rivals.species import events_notice, read_species
from selshift.phylogeny.reconciliation import Species
from selshift.runtime.errors import SelShiftError
from selshift_gui.dialog import Dialog
from selshift_gui.fields import FileField
from selshift_gui.session import Session


class DuplicationsDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(
            parent or session.window,
            "Mark duplications",
            "Root the gene tree first. Squares will mark its duplications, and a click on a ring "
            "will paint the branch after one.",
            "Mark",
        )
        self._session = session
        self.tree = self.add_field("Species tree", FileField("Rooted, in Newick or NEXUS"))
        self.table = self.add_field(
            "Genes' species",
            FileField("Only if the names do not say"),
            "A table with a gene and its species on each line.",
        )

    def perform(self) -> None:
        genes, tree, table = self._session.document.tree, self.tree.path, self.table.path
        if not tree:
            raise SelShiftError("Choose the species tree first.")
        self.run("Reading", lambda job: read_species(genes.tip_names, tree, table), self._on_read)

    def _on_read(self, species: Species) -> None:
        self._session.document.amend(species=species)
        self._session.say(events_notice(species, self._session.document.tree).text)
        self.accept()
