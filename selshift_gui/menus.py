"""The menus that each open document fills."""

from PySide6.QtWidgets import QMenu, QMenuBar


class Menus:
    def __init__(self, bar: QMenuBar) -> None:
        self.file = bar.addMenu("&File")
        self.edit = bar.addMenu("&Edit")
        self.view = bar.addMenu("&View")
        self.paint = bar.addMenu("&Paint")
        self.tree = bar.addMenu("&Tree")
        self.analysis = bar.addMenu("&Analysis")
        self.help = bar.addMenu("&Help")
        self.export = QMenu("&Export", bar)

    def reset(self, enabled: bool) -> None:
        for menu in self.edit, self.view, self.paint, self.tree, self.analysis, self.export:
            menu.clear()
            menu.menuAction().setEnabled(enabled)
