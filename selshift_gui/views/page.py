"""A page of prose and tables beside the tree."""

from collections.abc import Iterable, Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from selshift.data.notice import Notice
from selshift_gui.document import Document
from selshift_gui.messages import for_window
from selshift_gui.widgets import STRETCH, Callout, Part, column, frame, paragraph


class Page(QScrollArea):
    """Rebuilt only when it is in view and its subject has changed."""

    def __init__(self, document: Document) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document = document
        self._built_for: object = None
        document.changed.connect(self._refresh)

    def subject(self) -> object:
        raise NotImplementedError

    def parts(self) -> Iterator[Part]:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible() and self.subject() != self._built_for:
            self._built_for = self.subject()
            self.setWidget(frame(column(*self.parts(), STRETCH, spacing=16, margins=14), "surface"))


def notice_widgets(notices: Iterable[Notice]) -> list[QWidget]:
    return [
        (Callout if notice.warning else paragraph)(for_window(notice.text)) for notice in notices
    ]
