"""Editing the tree."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from selshift.analysis.inputs.named_tips import outgroup_branch
from selshift.data.dataset import Dataset
from selshift.data.painting import BACKGROUND
from selshift.data.tree_edits import ladderise, prune, reroot
from selshift_gui.actions import action, fill
from selshift_gui.panels.branch_lengths import BranchLengthsDialog
from selshift_gui.panels.change_tree import ChangeTreeDialog
from selshift_gui.panels.infer_tree import InferTreeDialog
from selshift_gui.session import Session
from selshift_gui.warmup import TREE


class TreeCommands(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session.document)
        self._document = document = session.document
        self.chosen = [
            action(self, "&Root on Chosen Tips", self._root_on_chosen),
            action(self, "&Prune Chosen Tips", lambda: self.prune(document.chosen), "Del"),
        ]
        self.small_first = action(
            self, "&Ladderise, Small Clades First", partial(self._ladderise, True), "Ctrl+L"
        )
        self.large_first = action(
            self, "Ladderise, Large Clades &First", partial(self._ladderise, False)
        )
        self.collapse = action(self, "&Collapse Unpainted Clades", self._collapse_unpainted)
        self.expand = action(self, "&Expand All", lambda: document.set_collapsed("Expand", ()))
        self.fit_lengths = action(
            self, "Fit &Branch Lengths…", lambda: BranchLengthsDialog(session).open()
        )
        self.change = action(self, "Use &Another Tree…", lambda: ChangeTreeDialog(session).open())
        self.infer = action(self, "&Infer a Tree…", partial(self._infer, session))
        document.changed.connect(self._refresh)
        document.chosen_changed.connect(self._refresh)
        self._refresh()

    def fill_menu(self, menu: QMenu) -> None:
        fill(menu, *self.chosen, None, self.small_first, self.large_first, None)
        fill(menu, self.collapse, self.expand, None, self.fit_lengths, self.change, self.infer)

    def add_branch_items(self, menu: QMenu, node: int) -> None:
        document, tree = self._document, self._document.tree
        if node == 0:
            return
        fill(menu, None, action(menu, "Root Here", partial(self.reroot, node)))
        if not tree.is_tip[node]:
            verb = "Expand" if node in document.collapsed else "Collapse"
            fill(
                menu,
                action(
                    menu, verb, partial(document.set_collapsed, verb, document.collapsed ^ {node})
                ),
            )
        fill(menu, action(menu, "Prune", partial(self.prune, tree.tips[tree.rows(node)])))

    def reroot(self, node: int) -> None:
        self._document.edit_tree("Reroot", reroot(self._document.tree, node))

    def _infer(self, session: Session) -> None:
        def take(dataset: Dataset) -> None:
            self._document.replace_dataset("Infer Tree", dataset)

        dialog = InferTreeDialog(
            session.window, self._document.dataset, lambda job: session.warmup.wait(job, TREE)
        )
        dialog.inferred.connect(take)
        dialog.open()

    def _root_on_chosen(self) -> None:
        self.reroot(outgroup_branch(self._document.tree, self._document.chosen))

    def prune(self, tips: np.ndarray) -> None:
        tree = self._document.tree
        self._document.edit_tree("Prune", prune(tree, ~np.isin(tree.tips, tips)))

    def _ladderise(self, small_first: bool) -> None:
        self._document.edit_tree("Ladderise", ladderise(self._document.tree, small_first))

    def _collapse_unpainted(self) -> None:
        tree, branches = self._document.tree, self._document.painting.branches
        plain = tree.sum_below((branches > BACKGROUND).astype(np.int64)) == 0
        plain[0] = False
        largest = plain & ~plain[tree.parents.clip(0)] & ~tree.is_tip
        self._document.set_collapsed("Collapse", np.flatnonzero(largest).tolist())

    def _refresh(self) -> None:
        self.expand.setEnabled(bool(self._document.collapsed))
        for item in self.chosen:
            item.setEnabled(len(self._document.chosen) > 0)
