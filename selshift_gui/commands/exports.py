"""Files for other programs and for papers. The menu follows the engine's list of formats."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from selshift.report.export import FORMATS
from selshift_gui.actions import action, fill
from selshift_gui.exporting import RIVAL_FIGURES, export_as
from selshift_gui.panels.figure import FigureDialog
from selshift_gui.panels.methods_text import MethodsTextDialog
from selshift_gui.session import Session

_TABLES = ("tsv", "csv", "xlsx")
_ELSEWHERE = (*_TABLES, *RIVAL_FIGURES, "html", "methods", "selshift")
_SUBMENUS = {
    "For Structure and Alignment &Viewers": ("Viewer",),
    "Tree and &Alignment": ("Data",),
    "&Comparison of Trees": ("Rivals",),
    "For &Scripts": ("Table", "Report"),
}


class ExportCommands(QObject):
    def __init__(self, session: Session, owner: QWidget) -> None:
        super().__init__(owner)
        self._session = session
        self._need_results: list[QAction] = []
        self.table = self._exporter("Site &Table…", *_TABLES)
        self.table.setShortcut("Ctrl+E")
        self.figure = action(self, "&Figure…", lambda: FigureDialog(session).open(), "Ctrl+Shift+E")
        self.report = self._exporter("&Report as a Web Page…", "html")
        self.methods = action(
            self, "&Methods Paragraph…", lambda: MethodsTextDialog(session).open()
        )
        self._need_results.append(self.methods)
        self.others = {
            name: self._exporter(f"{found.title}…", name)
            for name, found in FORMATS.items()
            if name not in _ELSEWHERE and found.group != "Figure"
        }
        self.others[RIVAL_FIGURES[0]] = self._exporter("Figure…", *RIVAL_FIGURES)
        self._submenus = [
            fill(
                QMenu(title, owner),
                *(v for k, v in self.others.items() if FORMATS[k].group in groups),
            )
            for title, groups in _SUBMENUS.items()
        ]
        session.document.changed.connect(self._refresh)
        self._refresh()

    def fill_menu(self, menu: QMenu) -> None:
        fill(menu, self.table, self.figure, self.report, self.methods, None, *self._submenus)

    def _exporter(self, text: str, *formats: str) -> QAction:
        session = self._session
        item = action(self, text, partial(export_as, session, session.window, formats))
        if FORMATS[formats[0]].needs_results:
            self._need_results.append(item)
        return item

    def _refresh(self) -> None:
        for item in self._need_results:
            item.setEnabled(bool(self._session.document.analysis.runs))
        for name, item in self.others.items():
            if FORMATS[name].group == "Rivals":
                item.setEnabled(self._session.document.analysis.comparison is not None)
