"""A copy of unsaved work on disk, which outlives a crash."""

import uuid
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from selshift.analysis.analysis import Analysis
from selshift.analysis.storage import SUFFIX, open_analysis, save
from selshift.runtime.errors import SelShiftError
from selshift_gui.document import Document
from selshift_gui.jobs import Runner
from selshift_gui.messages import ask
from selshift_gui.settings import settings
from selshift_gui.widgets import Callout, button, row

_DELAY = 1500  # milliseconds


class Draft:
    """A recovery file. Its lock tells other windows that it still has an owner."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or _folder() / f"{uuid.uuid4().hex}{SUFFIX}"
        self._lock = QLockFile(str(self.path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # Only the death of its process frees it.

    def claim(self) -> bool:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        if self._lock.isLocked():
            self.path.unlink(missing_ok=True)
            self.release()


def abandoned_draft() -> Draft | None:
    """The latest work that a window left unsaved, claimed for this one."""
    paths = sorted(_folder().glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime)
    return next((draft for draft in map(Draft, paths) if draft.claim()), None)


class Autosaver(QObject):
    """Keeps a draft of a document for as long as it has unsaved changes."""

    failed = Signal(str)

    def __init__(self, document: Document, draft: Draft | None = None) -> None:
        super().__init__(document)
        self._document, self.draft = document, draft or Draft()
        self._runner = Runner(self)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY)
        self._timer.timeout.connect(self._write)
        document.changed.connect(self._schedule)
        document.saved.connect(self._schedule)

    def close(self) -> None:
        """The user has saved the work or given it up."""
        self._timer.stop()
        self._runner.close()
        self.draft.discard()

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _write(self) -> None:
        analysis, draft = self._document.analysis, self.draft

        def write(job: object) -> None:
            if not draft.claim():
                raise SelShiftError(f"Cannot write in {draft.path.parent}.")
            save(analysis, draft.path)

        if self._runner.tasks:
            self._schedule()
        elif self._document.is_modified:
            self._runner.start("", write, lambda _: None, failed=self._on_failed)
        else:
            draft.discard()

    def _on_failed(self, error: Exception) -> None:
        self.failed.emit(f"No recovery copy could be kept, so save your work yourself. {error}")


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


def _folder() -> Path:
    return Path(settings().fileName()).parent / "recovery"
