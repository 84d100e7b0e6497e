"""Duplications, and comparing results across rival trees."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu

from selshift.analysis.rivals.gathering import Rivals
from selshift_gui.actions import action, fill
from selshift_gui.commands.analysis import AnalysisCommands
from selshift_gui.panels.duplications import DuplicationsDialog
from selshift_gui.panels.rivals import RivalsDialog
from selshift_gui.panels.tanglegram import TanglegramDialog
from selshift_gui.session import Session


class RivalCommands(QObject):
    compared = Signal()

    def __init__(self, session: Session, running: AnalysisCommands) -> None:
        super().__init__(session.document)
        self._session, self._running = session, running
        self._rivals = Rivals(rearrange=10)
        document = session.document
        self.compare = action(self, "Compare &Trees…", self._compare, "Ctrl+Shift+T")
        self.forget = action(self, "Remove the Comparison", lambda: document.amend(comparison=None))
        self.mark = action(self, "Mark &Duplications…", lambda: DuplicationsDialog(session).open())
        self.unmark = action(self, "Unmark Duplications", lambda: document.amend(species=None))
        document.changed.connect(self._refresh)
        self._refresh()

    def fill_menu(self, menu: QMenu) -> None:
        fill(menu, None, self.mark, self.unmark, None, self.compare, self.forget)

    def add_branch_items(self, menu: QMenu, node: int) -> None:
        tree, chosen = self._session.document.tree, self._session.document.chosen
        clade = tree.common_ancestor(chosen) if len(chosen) else 0
        if not clade <= node < tree.clade_ends[clade]:
            move = partial(self._move, clade, node)
            fill(menu, None, action(menu, "Move Chosen Clade Here, as a Rival Tree…", move))

    def show_tanglegram(self, index: int) -> None:
        TanglegramDialog(self._session, index).open()

    def _move(self, clade: int, beside: int) -> None:
        tree = self._session.document.tree
        move = tree.tip_names[tree.rows(clade)], tree.tip_names[tree.rows(beside)]
        self._keep(replace(self._rivals, moves=[*self._rivals.moves, move]))
        self._compare()

    def _compare(self) -> None:
        dialog = RivalsDialog(self._session, self._running.plan, self._rivals)
        dialog.gathered.connect(self._keep)
        dialog.compared.connect(self.compared)
        dialog.open()

    def _keep(self, rivals: Rivals) -> None:
        self._rivals = rivals

    def _refresh(self) -> None:
        analysis = self._session.document.analysis
        self.forget.setEnabled(analysis.comparison is not None)
        self.unmark.setEnabled(analysis.species is not None)
