"""Runs that overlap each other, edits, and closing."""

import threading
from dataclasses import replace

import pytest

from selshift.detectors.registry import DETECTORS
from selshift_gui import dialog


@pytest.fixture
def release(monkeypatch):
    """Pelican waits until this event is set, and then gives Multinomial's result."""
    event, quick = threading.Event(), DETECTORS["multinomial"]

    def held(dataset, options, job):
        while not event.wait(0.001):
            job.report(0.5)
        return quick.run(dataset, options, job)

    monkeypatch.setitem(DETECTORS, "pelican", replace(DETECTORS["pelican"], run=held))
    return event


def repaint(document, row):
    tips = document.tree.tips[[row]]
    document.paint("Paint", tips, 1 - document.painting.branches[tips[0]])


def test_a_quick_run_neither_waits_for_a_slow_one_nor_ends_it(user, gene, release, qtbot):
    user.show(gene)
    user.bench.running.start(("pelican",))
    user.bench.running.start(("multinomial",))
    qtbot.waitUntil(lambda: list(user.document.analysis.runs) == ["multinomial"])
    release.set()
    user.settle()
    assert list(user.document.analysis.runs) == ["multinomial", "pelican"]


def test_of_many_requests_each_methods_latest_is_kept(user, gene, release):
    user.show(gene)
    running, document = user.bench.running, user.document
    running.start(("pelican", "multinomial"))
    for row in range(20):
        repaint(document, row)
        running.start(("multinomial",))
        running.start(("multinomial",))
        assert len(running.runs.tasks) == 2
    release.set()
    user.settle()
    assert document.analysis.runs["multinomial"].dataset is document.dataset
    assert user.bench.session.findings.stale == {"pelican": "painting"}
    assert not running.stop.isEnabled()


def test_a_run_never_lands_in_the_next_document(user, gene, release):
    user.show(gene)
    user.bench.running.start(("pelican", "multinomial"))
    user.show(gene)
    release.set()
    user.settle()
    assert not user.document.analysis.runs


def test_closing_asks_before_it_ends_a_long_run(user, gene, release, qtbot, monkeypatch):
    monkeypatch.setattr(dialog, "_WORTH_ASKING", 0)
    user.show(gene)
    user.bench.running.start(("pelican",))
    qtbot.waitUntil(lambda: user.window.runner.current.seconds_spent > 0)
    user.will_answer("Cancel")
    assert not user.window.close()
    assert user.bench.running.runs.tasks
    user.will_answer("Stop")
    user.menu("File", "Close")
    assert user.document is None


def test_a_dialog_closes_at_once_even_if_its_work_cannot_stop(user, release):
    user.menu("File", "Simulate")
    arrived = []
    user.dialog.run("Working", lambda job: release.wait(), arrived.append)
    user.dialog.reject()
    release.set()
    user.settle()
    assert not arrived
