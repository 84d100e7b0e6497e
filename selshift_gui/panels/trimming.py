"""Number the sites by their columns before the alignment was trimmed."""

import numpy as np

from selshift.analysis.untrimmed import untrimmed_sites
from selshift.data.notice import counted
from selshift.runtime.errors import SelShiftError
from selshift_gui.dialog import Dialog
from selshift_gui.fields import FileField
from selshift_gui.session import Session


class TrimmingDialog(Dialog):
    def __init__(self, session: Session) -> None:
        super().__init__(
            session.window,
            "Number sites as before trimming",
            "If a program such as trimAl or Gblocks removed columns, give the alignment as it was "
            "before. The site table then also has each site's column there.",
            "Apply",
        )
        self._session = session
        self.file = self.add_field("Alignment", FileField("With all its columns"))
        if session.document.analysis.untrimmed is not None:
            self.add_button("Remove these numbers", lambda: self._on_numbered(None))

    def perform(self) -> None:
        dataset, path = self._session.document.dataset, self.file.path
        if not path:
            raise SelShiftError("Choose the alignment first.")
        self.run("Comparing", lambda job: untrimmed_sites(dataset, path), self._on_numbered)

    def _on_numbered(self, columns: np.ndarray | None) -> None:
        self._session.document.amend(untrimmed=columns)
        if columns is not None:
            found = f"{np.count_nonzero(columns):,} of {counted(len(columns), 'site')}"
            self._session.say(f"Found the earlier column of {found}.")
        self.accept()
