"""Number the sites by a reference sequence."""

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from selshift.analysis.numbering import MAX_FIRST_POSITION, Reference, reference_from_row, site_name
from selshift.analysis.numbering_alignment import find_reference, reference_from_sequence
from selshift.data.notice import counted
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift_gui.dialog import Dialog
from selshift_gui.fields import FileField, choice, whole_number
from selshift_gui.session import Session
from selshift_gui.widgets import label

_SOURCES = {
    "row": "A sequence in the alignment",
    "file": "A sequence in another file",
    "text": "A sequence that I paste",
    "none": "No reference: the alignment's columns",
}


class NumberingDialog(Dialog):
    def __init__(self, session: Session) -> None:
        names, now = session.document.tree.tip_names, session.document.analysis.reference
        super().__init__(
            session.window,
            "Number sites by a reference",
            "Papers and structures number residues by one well-known sequence. Sites keep their "
            "column as well, in every view and export."
            + (f" They now follow {now.name}." if now else ""),
            "Apply",
        )
        self._session = session
        self.source = self.add_field("Reference", choice(_SOURCES))
        self.row = self.add_field(
            "Sequence", choice({n: n for n in sorted(names)}, now and now.name)
        )
        self.file = self.add_field("File", FileField("One protein or coding sequence"))
        self.name = self.add_field("Name", QLineEdit())
        self.text = self.add_field("Sequence", QPlainTextEdit(tabChangesFocus=True))
        self.text.setPlaceholderText("Protein or coding sequence, with or without a FASTA header")
        self.first = self.add_field(
            "Its first residue is number",
            whole_number(1, 1, MAX_FIRST_POSITION),
            "More than 1 if the sequence is a fragment.",
        )
        if now and now.name in names and now.positions.any():
            self.first.setValue(int(now.positions[now.positions > 0].min()))
        self.preview = label(role="muted")
        self.form.addRow("", self.preview)
        self.row.currentIndexChanged.connect(self._preview)
        self.first.valueChanged.connect(self._preview)
        self._preview()
        self.source.currentIndexChanged.connect(self._on_source_chosen)
        self._on_source_chosen()

    def perform(self) -> None:
        dataset, source = self._session.document.dataset, self.source.currentData()
        row, first = self.row.currentData(), self.first.value()
        name, text = self.name.text().strip(), self.text.toPlainText()

        path = self.file.path
        if source == "file" and not (path and path.is_file()):
            raise SelShiftError("Choose the file that holds the reference.")

        def work(job: Job) -> Reference | None:
            if source == "row":
                return reference_from_row(dataset.alignment, row, first)
            if source == "text":
                return reference_from_sequence(dataset.alignment, name, text, first)
            return find_reference(dataset, str(path), first) if source == "file" else None

        self.run("Aligning", work, self._on_numbered)

    def _preview(self) -> None:
        """Gaps make the right first number hard to guess, so show what it leads to."""
        dataset, site = self._session.document.dataset, self._session.document.site
        reference = reference_from_row(
            dataset.alignment, self.row.currentData(), self.first.value()
        )
        text = f"It has a residue at {_extent(reference)}."
        if site and reference.positions[site - 1]:
            text += f"\nSite {site} would be {site_name(dataset, reference, site)}."
        self.preview.setText(text)

    def _on_numbered(self, reference: Reference | None) -> None:
        self._session.document.amend(reference=reference)
        if reference:
            self._session.say(f"Numbered {_extent(reference)} by {reference.name}.")
        self.accept()

    def _on_source_chosen(self) -> None:
        source = self.source.currentData()
        for field, sources in (
            (self.row, ["row"]),
            (self.preview, ["row"]),
            (self.file, ["file"]),
            (self.name, ["text"]),
            (self.text, ["text"]),
            (self.first, ["row", "file", "text"]),
        ):
            self.form.setRowVisible(field, source in sources)
        if self.isVisible():
            self.fit()


def _extent(reference: Reference) -> str:
    return f"{(reference.positions > 0).sum():,} of {counted(len(reference.positions), 'site')}"
