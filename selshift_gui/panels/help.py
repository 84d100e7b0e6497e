"""The guide to the mouse and keyboard, and what SelShift is."""

from PySide6.QtWidgets import QWidget

from selshift.detectors.registry import DETECTORS
from selshift.version import __version__
from selshift_gui.dialog import Dialog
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


class GuideDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Mouse and keyboard", "The menus show the other shortcuts.", None)
        for gesture, effect in _GESTURES.items():
            self.form.addRow(label(gesture, "heading"), label(effect))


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
