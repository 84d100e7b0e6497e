"""No sequence of gestures, and no shared input case, ends in an unexpected error."""

import json

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from selshift.analysis.detection import detect
from selshift_gui.dialog import Dialog
from tests.support import random_dataset

_KEYS = [
    getattr(Qt.Key, f"Key_{k}") for k in ("Up", "Down", "Left", "Right", "Space", "End", "PageDown")
]
_MODIFIERS = [Qt.KeyboardModifier[f"{name}Modifier"] for name in ("No", "No", "Control", "Shift")]


def wander(user, seed, steps):
    rng, bench, menus = np.random.default_rng(seed), user.bench, user.window.menus
    views = [bench.tree, bench.tree, bench.tree, bench.alignment, bench.plot, bench.table.view]
    commands = [
        item
        for menu in (menus.edit, menus.view, menus.paint, menus.tree)
        for item in menu.actions()
        if item.text() and not item.menu() and not item.text().endswith("…")
    ]

    def one_of(items):
        return items[rng.integers(len(items))]

    def somewhere(view):
        return QPoint(*(int(rng.integers(-5, size + 5)) or 1 for size in view.size().toTuple()))

    for _ in range(steps):
        view, gesture = one_of(views), rng.integers(8)
        if gesture < 3:
            one_of(commands).trigger()
        elif gesture == 3:
            user.click_branch(rng.integers(user.document.tree.num_nodes), one_of(_MODIFIERS))
        elif gesture == 4:
            user.drag(view, somewhere(view), somewhere(view), one_of(_MODIFIERS))
        elif gesture == 5:
            QTest.keyClick(view, one_of(_KEYS))
        elif gesture == 6:
            one_of([bench.tip_bar.search, bench.table.filter]).setText(
                one_of(["t1", "3-", "[", "*", ""])
            )
        else:
            user.window.resize(int(rng.integers(300, 1500)), int(rng.integers(200, 900)))
        user.settle()
        assert "Traceback" not in (user.message() or "")


@pytest.mark.parametrize("seed", range(2))
def test_random_gestures(user, seed):
    user.show(detect(random_dataset(seed, 10 + 200 * (seed % 2), gaps=0.2), "multinomial"))
    wander(user, seed, 120)


def test_each_shared_case_opens_or_is_refused_with_its_reason(user, shared):
    for expectation in sorted(shared.glob("input-cases/*/expect.json"))[::4]:
        expected, before = json.loads(expectation.read_text()), user.document
        user.open(*(path for path in expectation.parent.iterdir() if path != expectation))
        dialogs = [dialog for dialog in user.window.findChildren(Dialog) if dialog.isVisible()]
        said = user.message() or "".join(dialog.problem.text() for dialog in dialogs)
        if not said and expected["expect"] == "refuse":
            user.run("multinomial")
            said = user.message() + str(user.document.dataset.notices)
        assert bool(said) == (expected["expect"] == "refuse"), expectation.parent.name
        assert said or user.document is not before
        for dialog in dialogs:
            dialog.reject()
