import re

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QFileOpenEvent
from PySide6.QtWidgets import QApplication

from selshift_gui import self_test
from selshift_gui.finder import FinderFiles
from selshift_gui.panels.manual import ManualWindow, manual_folder, pages


def open_manual(user, item="SelShift Manual"):
    user.menu("Help", item)
    (manual,) = user.window.findChildren(ManualWindow)
    return manual


def test_every_page_is_listed_and_every_heading_that_is_linked_exists(user):
    assert set(pages()) == set((manual_folder() / "docs").rglob("*.md"))
    manual, anchors, wanted = open_manual(user), set(), set()
    for page in pages():
        manual.go_to(page)
        markup = manual.reader.toHtml()
        anchors |= {(page, name) for name in re.findall(r'<a name="([^"]+)"', markup)}
        for target, name in re.findall(r"\]\(([\w./-]*)#([^)]+)\)", page.read_text("utf-8")):
            wanted.add(((page.parent / target).resolve() if target else page, name))
    assert wanted and wanted - anchors == set()


def test_links_history_and_search(user, monkeypatch):
    manual, outside = open_manual(user), []
    assert manual.reader.page.name == "tutorial.md"
    manual.reader.anchorClicked.emit(QUrl("methods/pelican.md"))
    assert manual.contents.currentItem().text().startswith("Pelican")
    manual.reader.backward()
    assert manual.contents.currentItem().text().startswith("Tutorial")

    monkeypatch.setattr(QDesktopServices, "openUrl", outside.append)
    manual.reader.anchorClicked.emit(QUrl("https://example.org/"))
    assert outside == [QUrl("https://example.org/")] and manual.reader.page.name == "tutorial.md"

    manual.search.setText("little-ENDIAN")
    assert manual.reader.page.name == "file-format.md"
    assert manual.reader.textCursor().selectedText() == "Little-endian"
    assert "GENERAL PUBLIC LICENSE" in open_manual(user, "Licences").reader.toPlainText()


def test_files_from_the_finder_open_together(parent, qtbot, tmp_path):
    opened, paths = [], [tmp_path / "gène.fasta", tmp_path / "tree.nwk"]
    parent.installEventFilter(FinderFiles(parent, opened.append))
    for path in paths:
        QApplication.sendEvent(parent, QFileOpenEvent(str(path)))
    qtbot.waitUntil(lambda: bool(opened))
    assert opened == [paths]


def test_the_self_test_reports_a_failure_and_goes_on(tmp_path, monkeypatch):
    checks = {"first": lambda: 1 / 0, "second": lambda: "ω"}
    monkeypatch.setattr(self_test._Checks, "in_order", lambda self: checks)
    monkeypatch.setattr(self_test._Checks, "close", lambda self: None)
    assert not self_test.self_test(tmp_path / "new")
    report = (tmp_path / "new/report.txt").read_text("utf-8")
    assert re.search(r"FAILED first.*ZeroDivisionError.*ok +second.*ω", report, re.DOTALL)
