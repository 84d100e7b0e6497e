"""Works the real window as a user does."""

import time

from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from selshift.analysis.analysis import Analysis
from selshift_gui.dialog import Dialog
from selshift_gui.document import Document
from selshift_gui.jobs import Runner
from selshift_gui.plan import Plan
from selshift_gui.window import MainWindow

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self, width=1366, height=740):
        self.window = MainWindow()
        self.window.resize(width, height)
        self.window.show()
        QTest.qWaitForWindowActive(self.window, 200)

    @property
    def bench(self):
        return self.window.workbench

    @property
    def document(self):
        return self.window.document

    @property
    def dialog(self):
        (found,) = [each for each in self.window.findChildren(Dialog) if each.isVisible()]
        return found

    def settle(self):
        """Wait until nothing is running, and everything has been drawn."""
        QApplication.processEvents()
        while any(runner.tasks for runner in self.window.findChildren(Runner)):
            time.sleep(0.002)
            QApplication.processEvents()
        QApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def open(self, *paths):
        self.window.opener.open_files(paths)
        self.settle()

    def show(self, data):
        analysis = data if isinstance(data, Analysis) else Analysis(data)
        self.window.open_document(Document(analysis))
        self.settle()

    def click(self, widget, position=None, modifier=PLAIN):
        QTest.mouseClick(widget, LEFT, modifier, position or widget.rect().center())
        self.settle()

    def click_branch(self, node, modifier=PLAIN):
        tree = self.bench.tree
        tree.reveal(node)
        self.click(tree, tree.position_of(node), modifier)

    def drag(self, widget, start, end, modifier=PLAIN):
        QTest.mousePress(widget, LEFT, modifier, start)
        QTest.mouseMove(widget, end)
        widget.repaint()
        QTest.mouseRelease(widget, LEFT, modifier, end)
        self.settle()

    def use_tool(self, tool):
        self.click(self.bench.tool_bar.tools[self.bench.painting.tools[tool]])

    def menu(self, *titles, within=None):
        """Trigger the item at a path of titles, each given by its start."""
        menu, path = within or self.window.menuBar(), []
        for title in titles:
            item = next(a for a in menu.actions() if a.text().replace("&", "").startswith(title))
            assert item.isEnabled(), f"{title} is disabled"
            path.append(item)  # In PySide 6.9, a menu lives only as long as the item that gave it.
            if menu := item.menu():
                menu.aboutToShow.emit()
        item.trigger()
        self.settle()

    def confirm(self):
        self.click(self.dialog.main_button)

    def run(self, *methods):
        self.bench.running.use(Plan(methods, threads=1))
        self.click(self.bench.tool_bar.run)

    def message(self):
        """The text of the message box that is up, which this closes; or None."""
        for box in self.window.findChildren(QMessageBox):
            if box.isVisible():
                text = box.text() + box.detailedText()
                box.accept()
                return text
        return None

    def will_answer(self, text):
        def answer():
            box = QApplication.activeModalWidget()
            next(
                button for button in box.buttons() if button.text().replace("&", "") == text
            ).click()

        QTimer.singleShot(0, answer)

    def close(self):
        if self.document and self.document.is_modified:
            self.will_answer("Don't Save")
        assert self.window.close()
        self.window.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
