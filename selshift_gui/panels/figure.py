"""Compose the figure for a paper, with a preview."""

import tempfile
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from selshift.data.notice import Notice
from selshift.detectors.registry import DETECTORS
from selshift.report.choices import Choices, shown_sites
from selshift.report.export import FORMATS, export
from selshift.report.layout import STYLES
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift_gui.dialog import Dialog, choice
from selshift_gui.exporting import export_as
from selshift_gui.jobs import Latest
from selshift_gui.messages import for_window
from selshift_gui.session import Session
from selshift_gui.warmup import EVIDENCE
from selshift_gui.widgets import STRETCH, column, frame, row

_TYPING_PAUSE = 400  # milliseconds


class FigureDialog(Dialog):
    def __init__(self, session: Session) -> None:
        super().__init__(
            session.window,
            "Figure",
            "The painted tree with chosen columns, their profiles and the scores along the gene. "
            "In PDF and SVG the text can still be edited.",
            "Save…",
        )
        self._session = session
        self.sites = self.add_field("Sites", QLineEdit(), "Alignment columns, such as 89, 329.")
        titles = {name: DETECTORS[name].title for name in session.findings.tracks}
        self._method = self.add_field("Method", choice(titles, session.findings.method))
        self.form.setRowVisible(self._method, len(titles) > 1)
        styles = {style: style.capitalize() for style in STYLES}
        self._layout = self.add_field("Tree", choice(styles, session.rows.style))
        self._names = self.add_field(
            "Names", choice({None: "If they fit", True: "Always", False: "Never"})
        )
        self.preview = _Preview()
        self.body.removeItem(self.form)
        fields = frame(column(self.form, STRETCH))
        fields.setFixedWidth(270)
        self.body.addLayout(row(fields, self.preview, spacing=18))
        self.resize(900, 680)

        self._renderer = Latest(self.runner, self._on_rendered, "Drawing")
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE)
        self._pause.timeout.connect(self._render)
        self.sites.textEdited.connect(lambda: self._pause.start())
        self._method.activated.connect(self._suggest_sites)
        self._layout.activated.connect(self._render)
        self._names.activated.connect(self._render)
        self._suggest_sites()

    def perform(self) -> None:
        formats = [name for name, found in FORMATS.items() if found.group == "Figure"]
        if export_as(self._session, self, formats, **self._options()):
            self.accept()

    def _options(self) -> dict[str, Any]:
        words = self.sites.text().replace(",", " ").split()
        if not all(word.isdecimal() and len(word) < 10 for word in words):
            raise SelShiftError("Give the sites as alignment columns, such as 89, 329.")
        return {
            "sites": [int(word) for word in words],
            "method": self._method.currentData(),
            "layout": self._layout.currentData(),
            "collapsed": sorted(self._session.document.collapsed),
            "names": self._names.currentData(),
        }

    def _suggest_sites(self) -> None:
        sites = shown_sites(self._session.document.analysis, Choices(self._method.currentData()))
        self.sites.setText(", ".join(map(str, sites)))
        self.sites.setCursorPosition(0)
        self._render()

    def _render(self) -> None:
        try:
            analysis, options = self._session.document.analysis, self._options()
        except SelShiftError as error:
            self.fail(error)
            return

        def work(job: Job) -> tuple[QImage, list[Notice]]:
            self._session.warmup.wait(job, EVIDENCE)
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "preview.png")
                notices = export(analysis, path, job=job, **options)
                return QImage.fromData(path.read_bytes()), notices

        self._renderer.request(work)

    def _on_rendered(self, rendered: tuple[QImage, list[Notice]]) -> None:
        self.preview.image, notices = rendered
        self.preview.update()
        self.problem.say(for_window(" ".join(notice.text for notice in notices)))


class _Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setMinimumSize(360, 300)
        self.setAccessibleName("Preview of the figure")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.white)
            if not self.image.isNull():
                ratio = self.devicePixelRatioF()
                page = self.image.scaled(
                    self.size() * ratio,
                    Qt.AspectRatioMode.KeepAspectRatio,
                    Qt.TransformationMode.SmoothTransformation,
                )
                page.setDevicePixelRatio(ratio)
                painter.drawImage(int(self.width() - page.width() / ratio) // 2, 0, page)
