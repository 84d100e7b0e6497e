"""Files opened from the Finder or the Dock, which macOS sends as events and not as arguments."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent

_GATHERING = 100  # milliseconds


class FinderFiles(QObject):
    """A filter for the application's events. An alignment and its tree arrive one by one."""

    def __init__(self, parent: QObject, open_files: Callable[[list[Path]], object]) -> None:
        super().__init__(parent)
        self._open_files, self._paths = open_files, list[Path]()
        self._timer = QTimer(self, singleShot=True, interval=_GATHERING)
        self._timer.timeout.connect(self._hand_over)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QFileOpenEvent) and event.file()):
            return False
        self._paths.append(Path(event.file()))
        self._timer.start()
        return True

    def _hand_over(self) -> None:
        paths, self._paths = self._paths, []
        self._open_files(paths)
