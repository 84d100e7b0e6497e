"""Compose the figure for a paper, with a preview."""

import re
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QImage, QMouseEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QLabel, QPlainTextEdit, QScrollArea

from selshift.analysis.numbering import site_name, site_positions
from selshift.data.notice import Notice
from selshift.report.choices import ExportOptions, shown_sites
from selshift.report.export import FORMATS, export
from selshift.report.layout import STYLES
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift_gui.dialog import Dialog
from selshift_gui.exporting import export_as
from selshift_gui.fields import choice, method_choice
from selshift_gui.jobs import Latest
from selshift_gui.messages import for_window
from selshift_gui.session import Session
from selshift_gui.warmup import EVIDENCE
from selshift_gui.widgets import STRETCH, column, frame, paragraph, row

_TYPING_PAUSE = 400  # milliseconds
_SITES_ARE = "Give the sites as alignment columns, such as 329, or by name, such as A780S."
_ENLARGED_WIDTH = 1100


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
        self.sites = QPlainTextEdit(tabChangesFocus=True)
        self.sites.setFixedHeight(96)
        self.add_field("Sites", self.sites, _SITES_ARE)
        methods = session.findings.tracks
        self._method = self.add_field("Method", method_choice(methods, session.findings.method))
        self.form.setRowVisible(self._method, len(methods) > 1)
        styles = {style: style.capitalize() for style in STYLES}
        self._layout = self.add_field("Tree", choice(styles, session.rows.style))
        self._names = self.add_field(
            "Names", choice({None: "If they fit", True: "Always", False: "Never"})
        )
        self.preview = _Preview()
        self.body.removeItem(self.form)
        fields = frame(
            column(self.form, STRETCH, paragraph("Click the preview to enlarge it.", "muted"))
        )
        fields.setFixedWidth(270)
        self.body.addLayout(row(fields, self.preview, spacing=18))
        self.resize(1000, 720)

        self._renderer = Latest(self.runner, self._on_rendered, "Drawing")
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE)
        self._pause.timeout.connect(self._render)
        self.sites.textChanged.connect(lambda: self._pause.start())
        self._method.activated.connect(self._suggest_sites)
        self._layout.activated.connect(self._render)
        self._names.activated.connect(self._render)
        self._suggest_sites()

    def perform(self) -> None:
        formats = [name for name, found in FORMATS.items() if found.group == "Figure"]
        if export_as(self._session, self, formats, **self._options()):
            self.accept()

    def _options(self) -> dict[str, Any]:
        words = self.sites.toPlainText().replace(",", " ").split()
        return {
            "sites": list(map(self._site_called, words)),
            "method": self._method.currentData(),
            "layout": self._layout.currentData(),
            "names": self._names.currentData(),
        }

    def _site_called(self, word: str) -> int:
        """A name's number is in the reference's numbering, as in the figure itself."""
        if word.isdecimal() and len(word) < 10:
            return int(word)
        if not (name := re.fullmatch(r"[A-Za-z](\d{1,9})[A-Za-z]?", word)):
            raise SelShiftError(_SITES_ARE)
        analysis = self._session.document.analysis
        positions = site_positions(analysis.dataset, analysis.reference)
        for index in np.flatnonzero((positions == int(name[1])) & (positions > 0)):
            return int(index) + 1
        raise SelShiftError(f"No site has the position {name[1]}.")

    def _suggest_sites(self) -> None:
        analysis = self._session.document.analysis
        sites = shown_sites(analysis, ExportOptions(self._method.currentData()))
        names = (site_name(analysis.dataset, analysis.reference, site) for site in sites)
        self.sites.setPlainText(
            ", ".join(
                name if name[0].isupper() else str(site)
                for name, site in zip(names, sites, strict=True)
            )
        )
        self._render()

    def _render(self) -> None:
        self._pause.stop()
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
        image, notices = rendered
        self.preview.show_image(image)
        self.problem.say(for_window(" ".join(notice.text for notice in notices)))


class _Preview(QScrollArea):
    """The whole page, or after a click the part around it."""

    def __init__(self) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignCenter)
        self.image, self._enlarged, self._page = QImage(), False, QLabel()
        self.setWidget(self._page)
        self.setMinimumSize(360, 300)
        self.setAccessibleName("Preview of the figure")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_image(self, image: QImage) -> None:
        self.image = image
        if image.isNull():
            return
        ratio = self.devicePixelRatioF()
        room = QSize(_ENLARGED_WIDTH, 2**14) if self._enlarged else self.maximumViewportSize()
        page = QPixmap.fromImage(
            image.scaled(
                room * ratio,
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
        )
        page.setDevicePixelRatio(ratio)
        self._page.setPixmap(page)
        self._page.resize(self._page.sizeHint().boundedTo(room))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.show_image(self.image)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place, before = event.position() - self._page.pos(), self._page.width()
        self._enlarged = not self._enlarged
        self.show_image(self.image)
        shift = (place * self._page.width() / before - event.position()).toPoint()
        self.horizontalScrollBar().setValue(shift.x())
        self.verticalScrollBar().setValue(shift.y())
