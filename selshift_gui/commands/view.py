"""Choosing how the tree and the alignment are drawn."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu

from selshift.report.layout import STYLES, Style
from selshift_gui.actions import action, fill, switch
from selshift_gui.session import Session
from selshift_gui.views.alignment_view import AlignmentView
from selshift_gui.views.tree_view import TreeView

_ZOOM_STEP = 1.4


class ViewCommands(QObject):
    def __init__(self, session: Session, tree: TreeView, alignment: AlignmentView) -> None:
        super().__init__(session.document)
        self.styles: dict[Style, QAction] = {}
        group = QActionGroup(self)
        for number, style in enumerate(STYLES, 1):
            use = partial(session.rows.set_style, style)
            item = action(self, style.capitalize(), use, f"Alt+{number}")
            item.setCheckable(True)
            item.setChecked(style == session.rows.style)
            self.styles[style] = group.addAction(item)
        self.zoom_in = action(
            self, "Zoom &In", partial(tree.zoom, _ZOOM_STEP), "Ctrl++; Ctrl+=", symbol="zoom-in"
        )
        self.zoom_out = action(
            self, "Zoom &Out", partial(tree.zoom, 1 / _ZOOM_STEP), "Ctrl+-", symbol="zoom-out"
        )
        self.fit = action(self, "&Whole Tree", tree.fit, "Ctrl+0", symbol="fit")
        self.readable = action(
            self, "&Readable Names", tree.make_readable, "Ctrl+9", symbol="names"
        )
        self._stretch = (
            action(self, "&Stretch Branches", partial(tree.widen, _ZOOM_STEP), "Ctrl+]"),
            action(self, "Shrin&k Branches", partial(tree.widen, 1 / _ZOOM_STEP), "Ctrl+["),
        )
        marks: list[tuple[TreeView | AlignmentView, str, str]] = [
            (tree, "substitutions", "S&ubstitutions at the Site"),
            (tree, "ancestors", "&Ancestral Residues"),
            (tree, "support", "Su&pport Values"),
            (alignment, "every_colour", "Colour &Every Residue"),
        ]
        if session.document.dataset.alignment.is_codon:
            marks.append((alignment, "codons", "Co&dons in the Alignment"))
        self.marks = {
            kind: switch(
                self, text, f"show/{kind}", view.shown[kind], partial(view.show_marks, kind)
            )
            for view, kind, text in marks
        }

    def fill_menu(self, menu: QMenu) -> None:
        fill(
            menu, *self.styles.values(), None, self.zoom_in, self.zoom_out, self.readable, self.fit
        )
        fill(menu, *self._stretch, None, *self.marks.values())
