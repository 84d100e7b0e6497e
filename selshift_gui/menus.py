"""The menus that each open document fills."""

import sys

from PySide6.QtWidgets import QApplication, QMenu, QMenuBar, QWidget

from selshift_gui.actions import action, fill


class Menus:
    def __init__(self, bar: QMenuBar) -> None:
        self.file = bar.addMenu("&File")
        self.edit = bar.addMenu("&Edit")
        self.view = bar.addMenu("&View")
        self.paint = bar.addMenu("&Paint")
        self.tree = bar.addMenu("&Tree")
        self.analysis = bar.addMenu("&Analysis")
        if sys.platform == "darwin":
            _add_window_menu(bar)
        self.help = bar.addMenu("&Help")
        self.export = QMenu("&Export", bar)

    def reset(self, enabled: bool) -> None:
        for menu in self.edit, self.view, self.paint, self.tree, self.analysis, self.export:
            menu.clear()
            menu.menuAction().setEnabled(enabled)


def _add_window_menu(bar: QMenuBar) -> None:
    """Every Mac application has one."""

    def front() -> QWidget:
        return QApplication.activeWindow() or bar.window()

    fill(
        bar.addMenu("Window"),
        action(bar, "Minimise", lambda: front().showMinimized(), "Ctrl+M"),
        action(
            bar,
            "Zoom",
            lambda: front().showNormal() if front().isMaximized() else front().showMaximized(),
        ),
    )
