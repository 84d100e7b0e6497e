"""The tool in the user's hand, and the condition that it paints."""

from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from selshift.data.painting import BACKGROUND, UNKNOWN
from selshift_gui.document import Document

Tool = Literal["clade", "branch", "tips", "box", "choose"]
UNKNOWN_NAME = "Unknown"


class Stroke(NamedTuple):
    branches: np.ndarray
    condition: int


class Brush(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._tool: Tool = "clade"
        self.erasing = False
        self._condition = 1

    @property
    def tool(self) -> Tool:
        """A continuous trait cannot be painted over."""
        return "choose" if self._document.painting.trait else self._tool

    @property
    def condition(self) -> int:
        """Undo can take away the condition that was picked."""
        return min(self._condition, self._document.painting.num_conditions - 1)

    def use(self, tool: Tool) -> None:
        self._tool = tool
        self.changed.emit()

    def dip(self, condition: int) -> None:
        self._condition, self.erasing = condition, False
        self.changed.emit()

    def set_erasing(self, erasing: bool) -> None:
        self.erasing = erasing
        self.changed.emit()

    def condition_name(self, condition: int) -> str:
        conditions = self._document.painting.conditions
        return UNKNOWN_NAME if condition == UNKNOWN else conditions[condition].name

    def reach(self, node: int, tool: Tool | None = None) -> np.ndarray:
        """The branches that a tool takes with a click on a node."""
        tree, tool = self._document.tree, tool or self.tool
        if tool == "clade":
            return np.arange(node, tree.clade_ends[node])
        return tree.tips[tree.rows(node)] if tool in ("tips", "choose") else np.array([node])

    def stroke(self, branches: np.ndarray, toggle: bool = False) -> Stroke:
        """What painting these branches does. With `toggle`, painting them again erases them."""
        condition = BACKGROUND if self.erasing else self.condition
        if condition == UNKNOWN:
            branches = branches[self._document.tree.is_tip[branches]]
        painted = self._document.painting.branches[branches]
        # Painting a tie in the condition that it already has settles the tie.
        settled = not self._document.ties or self._document.ties.isdisjoint(branches.tolist())
        if toggle and settled and (painted == condition).all():
            condition = BACKGROUND
        return Stroke(branches, condition)

    def paint(self, branches: np.ndarray, toggle: bool = False) -> None:
        stroke = self.stroke(branches, toggle)
        self._document.paint("Erase" if stroke.condition == BACKGROUND else "Paint", *stroke)
