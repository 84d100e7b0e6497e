"""A copy of unsaved work on disk, which outlives a crash."""

import uuid
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from selshift.analysis.storage import SUFFIX, save
from selshift.runtime.errors import SelShiftError
from selshift_gui.document import Document
from selshift_gui.jobs import Runner
from selshift_gui.settings import settings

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


def _folder() -> Path:
    return Path(settings().fileName()).parent / "recovery"
