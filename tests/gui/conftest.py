import sys
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from selshift.analysis.examples import example
from selshift_gui.main import prepare
from tests.gui.driver import Driver


def use_settings_in(folder):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))


@pytest.fixture(autouse=True)
def private_and_tidy(qapp, tmp_path):
    """Keeps the user's settings out of reach, and fails a test that leaves anything running."""
    use_settings_in(tmp_path / "user")
    threads, hook = set(threading.enumerate()), sys.excepthook
    yield
    sys.excepthook = hook
    QApplication.processEvents()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert set(threading.enumerate()) <= threads
    assert QApplication.allWidgets() == []


@pytest.fixture
def parent():
    """A widget to own a dialog."""
    widget = QWidget()
    yield widget
    widget.deleteLater()


@pytest.fixture(scope="session")
def styled(qapp, tmp_path_factory):
    use_settings_in(tmp_path_factory.mktemp("user"))
    interval = sys.getswitchinterval()
    prepare(qapp)
    yield
    sys.setswitchinterval(interval)


@pytest.fixture
def user(private_and_tidy, styled, qtbot):
    """The main window, which must not be left showing a message that the test did not expect."""
    driver = Driver()
    yield driver
    message = driver.message()
    driver.close()
    assert message is None


@pytest.fixture
def pick(monkeypatch):
    """Says which files the next file dialog returns."""

    def choose(*paths):
        names = [str(path) for path in paths]
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (names, ""))
        for kind in "getOpenFileName", "getSaveFileName":
            monkeypatch.setattr(QFileDialog, kind, lambda *_: (names[0] if names else "", ""))

    return choose


@pytest.fixture(scope="session")
def gene():
    return example()
