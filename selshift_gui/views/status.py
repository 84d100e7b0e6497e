"""The bottom line: the design on the left, and progress or the latest news on the right."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStatusBar

from selshift.data.notice import counted
from selshift_gui.document import Document
from selshift_gui.drawing import RIGHT
from selshift_gui.jobs import Runner
from selshift_gui.views.design_line import DesignLine
from selshift_gui.views.progress import Progress
from selshift_gui.widgets import Line

_NEWS_LASTS = 10_000  # milliseconds


class StatusBar(QStatusBar):
    def __init__(self, runner: Runner) -> None:
        super().__init__(sizeGripEnabled=False)
        self.design: DesignLine | None = None
        self._document: Document | None = None
        self.news, self.progress = Line("muted"), Progress(runner)
        self.news.setAlignment(RIGHT)
        self.news.setContentsMargins(12, 0, 8, 0)
        self.progress.setContentsMargins(12, 0, 10, 0)
        self.addPermanentWidget(self.news)
        self.addPermanentWidget(self.progress)
        self.setFixedHeight(self.progress.sizeHint().height() + 6)
        runner.changed.connect(lambda: self.news.setVisible(runner.current is None))
        self._timer = QTimer(self, singleShot=True, interval=_NEWS_LASTS)
        self._timer.timeout.connect(self._summarise)

    def watch(self, document: Document | None) -> None:
        if self.design:
            self.removeWidget(self.design)
            self.design.deleteLater()
        self._document, self.design = document, None
        if document:
            self.design = DesignLine(document)
            self.addWidget(self.design, 1)
            document.changed.connect(self._summarise)
        self._timer.stop()
        self._summarise()

    def say(self, text: str) -> None:
        self.news.setText(text)
        self._timer.start()

    def _summarise(self) -> None:
        if self._timer.isActive():
            return
        parts = []
        if self._document:
            dataset = self._document.dataset
            alignment = dataset.alignment
            parts = ["Simulated data"] * (dataset.true_shifts is not None) + [
                counted(alignment.num_sequences, "sequence"),
                counted(alignment.num_sites, "codon" if alignment.is_codon else "amino acid"),
                *[f"{alignment.code.name} code"] * alignment.is_codon,
            ]
        self.news.setText("  ·  ".join(parts))
