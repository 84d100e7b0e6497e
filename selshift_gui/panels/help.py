"""The Help menu: the manual, the guide to the mouse and keyboard, and what SelShift is."""

import sys

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from selshift.detectors.registry import DETECTORS
from selshift.version import __version__
from selshift_gui.actions import action
from selshift_gui.dialog import Dialog
from selshift_gui.panels.manual import licences_page, show_manual
from selshift_gui.widgets import STRETCH, column, frame, label, paragraph, scrolling

_GESTURES = {
    "Click a branch or name": "Paint it with the present tool; click again to erase",
    "Right-click a branch": "Paint, root, collapse or prune",
    "Shift + drag": "Paint every branch that the box touches",
    "Ctrl + click": "Add tips to those chosen",
    "Drag, or the wheel": "Move the tree",
    "Ctrl + wheel": "Zoom; with Shift, stretch the branches",
    "Arrow keys in the tree": "Move between branches; Space paints, Enter opens the menu",
    "Arrow keys elsewhere": "Move between sites; Enter sorts the table by a column",
    "] and [": "The next and the previous hit",
}


def help_actions(window: QWidget) -> list[QAction | None]:
    about = action(window, "&About SelShift", lambda: AboutDialog(window).open())
    about.setMenuRole(QAction.MenuRole.AboutRole)
    help_key = QKeySequence.StandardKey.HelpContents
    return [
        action(window, "SelShift &Manual", lambda: show_manual(window), help_key),
        action(window, "Mouse and &Keyboard", lambda: GuideDialog(window).open(), "Ctrl+/"),
        None,
        action(window, "&Licences", lambda: show_manual(window, licences_page())),
        about,
    ]


class GuideDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Mouse and keyboard", "The menus show the other shortcuts.", None)
        control = "⌘" if sys.platform == "darwin" else "Ctrl"
        for gesture, effect in _GESTURES.items():
            self.form.addRow(label(gesture.replace("Ctrl", control), "heading"), label(effect))


class AboutDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(
            parent,
            f"SelShift {__version__}",
            "Finds the protein sites whose amino-acid preferences changed with a trait. It is free "
            "software under the GNU General Public License, version 3 or later, with no warranty. "
            "Please cite the methods that you use.",
            None,
        )
        citations = [
            column(label(each.title, "heading"), paragraph(each.citation), spacing=2)
            for each in DETECTORS.values()
        ]
        self.body.addWidget(scrolling(frame(column(*citations, STRETCH, spacing=12))))
        self.resize(560, 480)
