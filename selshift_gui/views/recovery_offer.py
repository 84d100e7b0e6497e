"""The banner that offers unsaved work after a crash."""

from datetime import datetime

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from selshift.analysis.analysis import Analysis
from selshift.analysis.storage import open_analysis
from selshift_gui.document import Document
from selshift_gui.jobs import Runner
from selshift_gui.messages import ask
from selshift_gui.recovery import abandoned_draft
from selshift_gui.widgets import Callout, button, row


class RecoveryOffer(QFrame):
    """Offers each abandoned draft in turn. One that is ignored is offered at the next start."""

    recovered = Signal(object, object)

    def __init__(self, parent: QWidget, runner: Runner) -> None:
        super().__init__(parent)
        self._runner = runner
        self.recover_button = button("Recover it", self._recover, "link")
        self.discard_button = button("Discard it", self._discard, "link")
        self._callout = Callout("", self.recover_button, self.discard_button, warning=False)
        self.setLayout(row(self._callout, margins=8))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hand_over()

    def hand_over(self) -> None:
        """Leave the present draft to its new owner, and offer the next."""
        self._draft = abandoned_draft()
        if self._draft:
            when = datetime.fromtimestamp(self._draft.path.stat().st_mtime)
            self._callout.say(f"SelShift ended with unsaved work, from {when:%d %B at %H:%M}.")
        self.setVisible(self._draft is not None)

    def postpone(self) -> None:
        if self._draft:
            self._draft.release()

    def _recover(self) -> None:
        def done(analysis: Analysis) -> None:
            document = Document(analysis)
            document.mark_unsaved()
            if draft is self._draft:
                self.recovered.emit(document, draft)

        if draft := self._draft:
            self._runner.start("Recovering", lambda job: open_analysis(draft.path), done)

    def _discard(self) -> None:
        if self._draft and ask(self, "Discard the unsaved work for good?", ["Discard"]):
            self._draft.discard()
            self.hand_over()
