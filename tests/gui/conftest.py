import sys
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings
from PySide6.QtWidgets import QApplication, QWidget


@pytest.fixture(autouse=True)
def private_and_tidy(qapp, tmp_path):
    """Keeps the user's settings out of reach, and fails a test that leaves anything running."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "user"))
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
