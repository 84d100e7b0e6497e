"""Undo, the painting tools, conditions, and choosing tips."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from selshift.data.painting import BACKGROUND, UNKNOWN, Painting
from selshift.runtime.errors import SelShiftError
from selshift_gui.actions import action, fill
from selshift_gui.brush import Tool
from selshift_gui.panels.conditions import ConditionsDialog
from selshift_gui.panels.traits import TraitsDialog
from selshift_gui.session import Session
from selshift_gui.style.icons import swatch
from selshift_gui.style.theme import theme
from selshift_gui.widgets import literal

_TOOLS: dict[Tool, tuple[str, str, str]] = {
    "clade": ("&Clade", "C", "Click a branch to paint it and everything below it."),
    "branch": ("&Branch", "B", "Click to paint one branch alone, such as the stem of a clade."),
    "tips": ("&Tips", "T", "Click a branch to paint only the tips' own branches below it."),
    "box": ("Bo&x", "X", "Drag a box to paint every branch that it touches."),
    "choose": ("C&hoose", "V", "Click or drag to choose tips; then paint or prune them."),
}


class PaintCommands(QObject):
    def __init__(self, session: Session, owner: QWidget) -> None:
        super().__init__(owner)
        self._session = session
        document, brush, keys = session.document, session.brush, QKeySequence.StandardKey
        self.undo = action(self, "&Undo", document.undo, keys.Undo, symbol="undo")
        self.redo = action(self, "&Redo", document.redo, "Ctrl+Shift+Z; Ctrl+Y", symbol="redo")
        self.tools: dict[Tool, QAction] = {}
        group = QActionGroup(self)
        for tool, (text, key, about) in _TOOLS.items():
            item = action(self, text, partial(brush.use, tool), key, symbol=tool, about=about)
            item.setCheckable(True)
            self.tools[tool] = group.addAction(item)
        self.erase = action(
            self,
            "&Erase",
            lambda: brush.set_erasing(not brush.erasing),
            "E",
            symbol="erase",
            about="Make the tools return branches to the background.",
        )
        self.erase.setCheckable(True)
        self.clear = action(self, "C&lear All Paint", self._clear, "Ctrl+Backspace")
        self.narrowing = (
            action(
                self,
                "Keep Paint on Tips Only",
                self._keep_tips,
                about="For a trait of single sequences, such as a treatment.",
            ),
            action(
                self,
                "Keep Paint on Stems Only",
                self._keep_stems,
                about="Only the branches on which a condition begins stay painted.",
            ),
        )
        self.split = action(
            self,
            "&Split the Trait into Two Conditions",
            lambda: document.repaint("Split Trait", replace(document.painting, trait=None)),
            about="Paint a continuous trait's lower and higher halves, which any method can test.",
        )
        self.accept_ties = action(
            self,
            "Accept Ties as &Painted",
            lambda: document.repaint("Accept Ties", document.painting),
        )
        self.from_traits = action(
            self,
            "From a Trait T&able…",
            lambda: TraitsDialog(session).open(),
            "Ctrl+T",
            symbol="table",
            about="Paint the tree from a CSV, TSV or Excel table of the tips' traits.",
        )
        self.from_traits.setIconText("Traits…")
        self.edit_conditions = action(
            self, "Edit Co&nditions…", lambda: ConditionsDialog(session).open()
        )
        self.chosen = [
            action(self, "Paint Chosen Tips", lambda: brush.paint(document.chosen), "Ctrl+1"),
            action(self, "Paint Clades of Only Chosen Tips", self._paint_own_clades, "Ctrl+2"),
            action(
                self,
                "Paint Their Common Ancestor's Clade",
                partial(self._ancestor, "clade"),
                "Ctrl+3",
            ),
            action(
                self,
                "Paint Their Common Ancestor's Stem",
                partial(self._ancestor, "branch"),
                "Ctrl+4",
            ),
        ]
        self.choose_none = action(self, "Choose N&o Tips", lambda: document.choose([]), "Esc")
        self.invert = action(self, "Choose the Ot&her Tips", self._invert, "Ctrl+Shift+I")
        self.conditions = QMenu("Paint &With", owner)
        self.conditions.aboutToShow.connect(self._list_conditions)
        for signal in document.changed, document.chosen_changed, brush.changed:
            signal.connect(self._refresh)
        self._refresh()

    def fill_menu(self, menu: QMenu) -> None:
        fill(menu, *self.tools.values(), None, self.erase, self.conditions, self.edit_conditions)
        fill(
            menu,
            None,
            *self.chosen,
            None,
            self.from_traits,
            self.split,
            self.accept_ties,
            *self.narrowing,
            self.clear,
        )

    def add_branch_items(self, menu: QMenu, node: int) -> None:
        document, brush = self._session.document, self._session.brush
        clade, tips = brush.reach(node, "clade"), brush.reach(node, "tips")
        choose = action(menu, "Choose Tips", partial(document.choose, tips))
        if document.painting.trait:
            fill(menu, choose)
            return
        items = {"Paint Branch": brush.reach(node, "branch")}
        if not document.tree.is_tip[node]:
            items = {
                "Paint Clade": brush.reach(node, "clade"),
                "Paint Stem Only": brush.reach(node, "branch"),
                "Paint Tips Only": brush.reach(node, "tips"),
            }
        for text, branches in items.items():
            item = action(menu, text, partial(brush.paint, branches))
            item.setEnabled(not brush.erasing)
            menu.addAction(item)
        fill(
            menu,
            action(menu, "Erase", partial(document.paint, "Erase", clade, BACKGROUND)),
            action(
                menu,
                "Mark Trait as Unknown",
                partial(document.paint, "Mark Unknown", tips, UNKNOWN),
            ),
            choose,
        )

    def colour(self, condition: int) -> str:
        conditions = self._session.document.painting.conditions
        return theme().border if condition == UNKNOWN else conditions[condition].colour

    def _list_conditions(self) -> None:
        menu, brush = self.conditions, self._session.brush
        menu.clear()
        for index in *range(self._session.document.painting.num_conditions), UNKNOWN:
            item = action(menu, literal(brush.condition_name(index)), partial(brush.dip, index))
            item.setIcon(swatch(self.colour(index)))
            menu.addAction(item)
        item.setToolTip("Tips whose trait is unknown are left out of every test.")
        fill(menu, None, self.edit_conditions)

    def _clear(self) -> None:
        document = self._session.document
        if document.painting.trait:
            document.repaint("Clear Paint", Painting.blank(document.tree))
        else:
            document.paint("Clear Paint", np.arange(document.tree.num_nodes), BACKGROUND)

    def _keep_tips(self) -> None:
        document = self._session.document
        document.paint("Keep Tips", np.flatnonzero(~document.tree.is_tip), BACKGROUND)

    def _keep_stems(self) -> None:
        document = self._session.document
        painted = np.flatnonzero(document.painting.branches > BACKGROUND)
        rest = np.setdiff1d(painted, document.painting.origins(document.tree))
        document.paint("Keep Stems", rest, BACKGROUND)

    def _paint_own_clades(self) -> None:
        document = self._session.document
        chosen = np.isin(np.arange(document.tree.num_nodes), document.chosen).astype(np.int64)
        whole = document.tree.sum_below(chosen) == document.tree.clade_sizes
        self._session.brush.paint(np.flatnonzero(whole))

    def _ancestor(self, tool: Tool) -> None:
        document, brush = self._session.document, self._session.brush
        node = document.tree.common_ancestor(document.chosen)
        if node == 0:
            raise SelShiftError(
                "The common ancestor of the chosen tips is the root, so their clade is the whole "
                "tree. Choose one group at a time, or root the tree on an outgroup."
            )
        brush.paint(brush.reach(node, tool))

    def _invert(self) -> None:
        document = self._session.document
        document.choose(np.setdiff1d(document.tree.tips, document.chosen))

    def _refresh(self) -> None:
        document, brush = self._session.document, self._session.brush
        for item, verb, name in (
            (self.undo, "&Undo", document.undo_name),
            (self.redo, "&Redo", document.redo_name),
        ):
            item.setText(f"{verb} {name or ''}".strip())
            item.setEnabled(name is not None)
        self.tools[brush.tool].setChecked(True)
        self.accept_ties.setEnabled(bool(document.ties))
        self.erase.setChecked(brush.erasing)
        paintable = not document.painting.trait
        brushes = [item for tool, item in self.tools.items() if tool != "choose"]
        for item in *brushes, self.erase, self.edit_conditions, self.conditions.menuAction():
            item.setEnabled(paintable)
        self.split.setEnabled(not paintable)
        self.choose_none.setEnabled(len(document.chosen) > 0)
        for item in self.chosen:
            item.setEnabled(paintable and len(document.chosen) > 0)
