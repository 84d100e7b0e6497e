"""The strip below the tree: finding tips, acting on the chosen ones, and the tree's layout."""

import re
from fnmatch import translate

from PySide6.QtWidgets import QFrame, QMenu, QToolButton

from selshift.data.notice import counted
from selshift_gui.actions import fill
from selshift_gui.commands.painting import PaintCommands
from selshift_gui.commands.tree import TreeCommands
from selshift_gui.commands.view import ViewCommands
from selshift_gui.document import Document
from selshift_gui.views.rows import Rows
from selshift_gui.views.tree_view import TreeView
from selshift_gui.widgets import STRETCH, label, row, search_field, tool_button


class TipBar(QFrame):
    def __init__(
        self,
        document: Document,
        rows: Rows,
        tree: TreeView,
        paint: PaintCommands,
        edits: TreeCommands,
        view: ViewCommands,
    ) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self._document, self._tree, self._shown = document, tree, 0
        self.search = search_field(
            "Find tips",
            "Part of a name, or a pattern such as Homo*; commas separate several. "
            "Enter goes to the next one.",
        )
        self.search.setFixedWidth(170)
        self.search.textChanged.connect(self._find)
        self.search.returnPressed.connect(self._show_next)
        self._nothing = label("No tip matches", "muted")
        self.chosen = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        items = *paint.chosen, None, *edits.chosen, None, paint.invert, paint.choose_none
        self.chosen.setMenu(fill(QMenu(self), *items))
        self.chosen.setProperty("role", "accent")
        zooms = view.zoom_out, view.zoom_in, view.readable, view.fit
        layouts = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        layouts.setMenu(fill(QMenu(self), *view.styles.values()))
        layouts.setText(rows.style.capitalize())
        rows.changed.connect(lambda: layouts.setText(rows.style.capitalize()))
        finding, zooming = (
            row(self.search, self.chosen, self._nothing),
            row(*map(tool_button, zooms), spacing=0),
        )
        self.setLayout(row(finding, STRETCH, layouts, zooming, spacing=10, margins=(10, 4, 6, 5)))
        document.chosen_changed.connect(self._refresh)
        document.changed.connect(self._refresh)
        self._nothing.hide()
        self.chosen.hide()

    def _find(self, text: str) -> None:
        tree, patterns = self._document.tree, [_plain(part).strip() for part in text.split(",")]
        expression = "|".join(map(_expression, filter(None, patterns)))
        matches = re.compile(expression or "(?!)").match
        self._document.choose(tree.tips[[bool(matches(_plain(name))) for name in tree.tip_names]])
        self._shown = -1
        self._show_next()

    def _show_next(self) -> None:
        if len(chosen := self._document.chosen):
            self._shown = (self._shown + 1) % len(chosen)
            self._tree.reveal(int(chosen[self._shown]))

    def _refresh(self) -> None:
        count = len(self._document.chosen)
        self.chosen.setText(f"{counted(count, 'tip')} chosen")
        self.chosen.setVisible(count > 0)
        self._nothing.setVisible(not count and self.search.hasFocus() and bool(self.search.text()))


def _expression(pattern: str) -> str:
    """Only * is special, since names have brackets and question marks of their own."""
    return translate(re.sub(r"([\[?])", r"[\1]", pattern if "*" in pattern else f"*{pattern}*"))


def _plain(name: str) -> str:
    return name.casefold().replace("_", " ")
