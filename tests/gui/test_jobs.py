import threading

import pytest
from PySide6.QtWidgets import QMessageBox

from selshift.runtime.errors import SelShiftError
from selshift_gui.dialog import Dialog
from selshift_gui.jobs import Runner


def until_cancelled(job):
    while True:
        job.report(0.5)
        threading.Event().wait(0.001)


def test_results_arrive_on_the_windows_thread_and_survive_a_cancel(qtbot, parent):
    def work(job):
        yield "first"
        until_cancelled(job)

    runner, arrived = Runner(parent), []
    runner.start("Working", work, lambda value: arrived.append((value, threading.current_thread())))
    qtbot.waitUntil(lambda: bool(arrived))
    runner.cancel()
    qtbot.waitUntil(lambda: not runner.tasks)
    assert arrived == [("first", threading.main_thread())]


def test_a_cancelled_task_delivers_nothing(qtbot, parent):
    runner, arrived = Runner(parent), []
    runner.start("Working", lambda job: 1, arrived.append).cancel()
    qtbot.waitUntil(lambda: not runner.tasks)
    assert arrived == []


@pytest.mark.parametrize("error", [SelShiftError("<b>Bad</b> file."), KeyError("bug")])
def test_a_dialog_shows_mistakes_in_place_and_bugs_with_details(qtbot, parent, error):
    def work(job):
        raise error

    dialog = Dialog(parent, "Title", "Introduction", "Go")
    dialog.show()
    dialog.run("Working", work, print)
    qtbot.waitUntil(lambda: not dialog.runner.tasks)
    if isinstance(error, SelShiftError):
        assert dialog.problem.text() == "<b>Bad</b> file."
    else:
        assert "KeyError: 'bug'" in dialog.findChild(QMessageBox).detailedText()


def test_closing_a_dialog_ends_its_work(qtbot, parent):
    dialog = Dialog(parent, "Title", "Introduction", "Go")
    dialog.run("Working", until_cancelled, print)
    (task,) = dialog.runner.tasks
    assert not dialog.main_button.isEnabled()
    dialog.reject()
    qtbot.waitUntil(lambda: not task.thread.is_alive() and not parent.findChildren(Runner))
