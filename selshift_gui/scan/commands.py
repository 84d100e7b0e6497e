"""How the main window reaches scans. Their modules are loaded when first needed."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from selshift_gui.file_dialogs import ask_for_folder
from selshift_gui.jobs import Runner
from selshift_gui.settings import remember_files
from selshift_gui.warmup import Warmup

if TYPE_CHECKING:
    from selshift.scan.results import ScanResults
    from selshift_gui.scan.window import ScanWindow


class Scans(QObject):
    """A scan has a window of its own, so that it stays open while its genes come and go."""

    gene_opened = Signal(object)

    def __init__(self, window: QWidget, warmup: Warmup) -> None:
        super().__init__(window)
        self._window, self._warmup = window, warmup
        self.shown: ScanWindow | None = None

    def set_up(self, folder: Path | None = None) -> None:
        from selshift_gui.scan.dialog import ScanDialog

        dialog = ScanDialog(self._window, self._warmup, folder)
        dialog.scanned.connect(self.show)
        dialog.open()

    def ask(self) -> None:
        from selshift.scan import open_scan

        if folder := ask_for_folder(self._window, "Open the results folder of a scan"):
            self.show(open_scan(folder))

    def open_folder(self, folder: Path) -> None:
        """A scan's results, or alignments to scan."""
        from selshift.scan.results import ScanResults, is_scan

        if is_scan(folder):
            self.show(ScanResults.open(folder))
        else:
            self.set_up(folder)

    def show(self, results: "ScanResults") -> None:
        from selshift_gui.scan.window import ScanWindow

        self.close()
        self.shown = ScanWindow(results, Runner(self), self._warmup)
        self.shown.gene_opened.connect(self._on_gene_opened)
        self.shown.show()
        remember_files(results.folder)

    def close(self) -> None:
        if self.shown:
            self.shown.close()
            self.shown.runner.deleteLater()
            self.shown.deleteLater()
            self.shown = None

    def _on_gene_opened(self, document: object) -> None:
        self._window.raise_()
        self._window.activateWindow()
        self.gene_opened.emit(document)
