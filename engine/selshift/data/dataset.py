"""An alignment, a tree and a painting that belong together."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.gradient import Gradient
from selshift.data.notice import Notice
from selshift.data.painting import UNKNOWN, Painting
from selshift.data.tree import Tree, TreeEdit
from selshift.data.tree_edits import prune


@dataclass(frozen=True)
class Source:
    """A file that was read: its role (alignment, tree, traits), its name and its checksum."""

    role: str
    name: str
    sha256: str


@dataclass(frozen=True, eq=False)
class Dataset:
    """What a detector analyses. The alignment's rows are the tree's tips, in order.

    Attributes:
        notices: The input report: what was read, matched, masked, pruned and refitted.
        true_shifts: Only for simulated data: the sites, from 1, that really shifted.
    """

    alignment: Alignment
    tree: Tree
    painting: Painting
    title: str = ""
    notices: tuple[Notice, ...] = ()
    sources: tuple[Source, ...] = ()
    true_shifts: tuple[int, ...] | None = None

    def __post_init__(self) -> None:
        if self.alignment.names != self.tree.tip_names:
            raise ValueError("The alignment's rows must be the tree's tips, in order.")
        if len(self.painting.branches) != self.tree.num_nodes:
            raise ValueError("The painting belongs to another tree.")
        if self.gradient:
            object.__setattr__(self, "painting", self.gradient.halves)
        if (self.painting.branches[~self.tree.is_tip] == UNKNOWN).any():
            raise ValueError("Only a tip's condition may be unknown.")

    @cached_property
    def gradient(self) -> Gradient | None:
        """The continuous trait on this tree, if there is one."""
        return Gradient(self.tree, self.painting.trait) if self.painting.trait else None

    @property
    def colouring(self) -> Painting:
        """What to draw the branches with."""
        return self.gradient.colouring if self.gradient else self.painting

    @property
    def tip_conditions(self) -> np.ndarray:
        return self.painting.branches[self.tree.tips]

    def with_painting(self, painting: Painting) -> "Dataset":
        return replace(self, painting=painting)

    def with_notices(self, *notices: Notice) -> "Dataset":
        return replace(self, notices=self.notices + notices)

    def edited(self, edit: TreeEdit) -> "Dataset":
        """The data set on an edited tree, with sequences and paint following their branches."""
        rows = self.tree.tips_before[edit.sources[edit.tree.tips]]
        alignment, painting = self.alignment.with_rows(rows), self.painting.edited(edit)
        return replace(self, alignment=alignment, tree=edit.tree, painting=painting)

    def without_unknown_tips(self) -> "Dataset":
        known = self.tip_conditions != UNKNOWN
        return self if known.all() else self.edited(prune(self.tree, known))
