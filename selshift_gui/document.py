"""The open analysis, its history and what is selected in it. Views watch this, and nothing else."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from selshift.analysis.analysis import Analysis, Run
from selshift.data.dataset import Dataset
from selshift.data.painting import Painting
from selshift.data.tree import Tree, TreeEdit

# Each step may hold a tree of its own, so a large tree keeps fewer.
_HISTORY_STEPS, _HISTORY_NODES = 1000, 1_000_000


@dataclass(frozen=True, eq=False)
class _Step:
    """What undo restores. Results, notes and settings are outside it, so undo never loses them."""

    name: str
    dataset: Dataset
    collapsed: frozenset[int]
    ties: frozenset[int]


class Document(QObject):
    """One immutable `Analysis`, which every edit replaces.

    Attributes:
        collapsed: The clades that are drawn as wedges.
        ties: The branches whose paint a trait table left in doubt.
        suggested: The methods to offer at first, if not the default ones.
        site: The selected site, from 1.
        chosen: The nodes of the chosen tips.
    """

    changed = Signal()
    saved = Signal()
    site_changed = Signal()
    chosen_changed = Signal()

    def __init__(self, analysis: Analysis, path: Path | None = None) -> None:
        super().__init__()
        self.analysis, self.path = analysis, path
        self.collapsed = analysis.collapsed_nodes
        self.ties: frozenset[int] = frozenset()
        self.suggested: tuple[str, ...] = ()
        self.site: int | None = None
        self.chosen = np.empty(0, np.int64)
        self._saved: Analysis | None = analysis
        self._undo: list[_Step] = []
        self._redo: list[_Step] = []

    @property
    def dataset(self) -> Dataset:
        return self.analysis.dataset

    @property
    def tree(self) -> Tree:
        return self.dataset.tree

    @property
    def painting(self) -> Painting:
        return self.dataset.painting

    @property
    def title(self) -> str:
        return self.path.stem if self.path else self.dataset.title or "Untitled"

    @property
    def is_modified(self) -> bool:
        saved = self._saved
        return saved is None or not all(
            _same(value, getattr(saved, key)) for key, value in vars(self.analysis).items()
        )

    def mark_saved(self, analysis: Analysis, path: Path) -> None:
        """`analysis` is what was written, which edits may have overtaken since."""
        self._saved, self.path = analysis, path
        self.saved.emit()

    def mark_unsaved(self) -> None:
        self._saved = None
        self.saved.emit()

    def amend(self, **fields: Any) -> None:
        """Change settings or notes, which are not part of the history."""
        self.analysis = replace(self.analysis, **fields)
        self.changed.emit()

    def add_runs(self, runs: Mapping[str, Run]) -> None:
        self.amend(runs=self.analysis.with_runs(runs).runs)

    def set_note(self, site: int, text: str) -> None:
        notes = {**self.analysis.notes, site: text.strip()}
        self.amend(notes={number: note for number, note in sorted(notes.items()) if note})

    def paint(self, name: str, branches: np.ndarray, condition: int) -> None:
        ties = self.ties.difference(branches.tolist()) if self.ties else self.ties
        if (self.painting.branches[branches] != condition).any() or ties != self.ties:
            self.repaint(name, self.painting.painted(branches, condition), ties)

    def repaint(self, name: str, painting: Painting, ties: Iterable[int] = ()) -> None:
        self.replace_dataset(name, self.dataset.with_painting(painting), ties)

    def replace_dataset(self, name: str, dataset: Dataset, ties: Iterable[int] = ()) -> None:
        """Take a data set with the same sites."""
        collapsed = self.collapsed if _same_nodes(dataset.tree, self.tree) else frozenset()
        self._do(_Step(name, dataset, collapsed, frozenset(ties)))

    def edit_tree(self, name: str, edit: TreeEdit) -> None:
        def followed(nodes: frozenset[int]) -> np.ndarray:
            return np.flatnonzero(np.isin(edit.sources, list(nodes)))

        # Rerooting can turn a branch over, and then the clade below it is another one.
        old, new, clades = self.tree, edit.tree, followed(self.collapsed)
        intact = new.clade_sizes[clades] == old.clade_sizes[edit.sources[clades]]
        collapsed, ties = (
            frozenset(clades[intact].tolist()),
            frozenset(followed(self.ties).tolist()),
        )
        self._do(_Step(name, self.dataset.edited(edit), collapsed, ties))

    def set_collapsed(self, name: str, clades: Iterable[int]) -> None:
        self._do(_Step(name, self.dataset, frozenset(clades), self.ties))

    @property
    def undo_name(self) -> str | None:
        return self._undo[-1].name if self._undo else None

    @property
    def redo_name(self) -> str | None:
        return self._redo[-1].name if self._redo else None

    def undo(self) -> None:
        if self._undo:
            self._move_to(self._undo.pop(), self._redo)

    def redo(self) -> None:
        if self._redo:
            self._move_to(self._redo.pop(), self._undo)

    def select_site(self, site: int) -> None:
        site = min(max(int(site), 1), self.dataset.alignment.num_sites)
        if site != self.site:
            self.site = site
            self.site_changed.emit()

    def choose(self, tips: Iterable[int] | np.ndarray) -> None:
        self.chosen = np.unique(np.fromiter(tips, np.int64))
        self.chosen_changed.emit()

    def _do(self, step: _Step) -> None:
        self._redo.clear()
        self._move_to(step, self._undo)
        del self._undo[: -min(1 + _HISTORY_NODES // self.tree.num_nodes, _HISTORY_STEPS)]

    def _move_to(self, step: _Step, history: list[_Step]) -> None:
        history.append(_Step(step.name, self.dataset, self.collapsed, self.ties))
        old, new = self.tree, step.dataset.tree
        self.collapsed, self.ties = step.collapsed, step.ties
        if len(self.chosen) and not _same_nodes(old, new):
            names = {old.labels[tip] for tip in self.chosen}
            self.chosen = new.tips[[name in names for name in new.tip_names]]
        self.analysis = replace(self.analysis, dataset=step.dataset).with_collapsed(step.collapsed)
        self.changed.emit()


def _same(one: object, other: object) -> bool:
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return one is other
    return one == other


def _same_nodes(one: Tree, other: Tree) -> bool:
    return one is other or (
        one.labels == other.labels and np.array_equal(one.parents, other.parents)
    )
