"""Where a tree's branches go, as arrays that the screen and the figure both draw.

In a phylogram or cladogram, x runs from 0 to 1 at the deepest tip, and y counts rows downwards
from 0. A circular tree fills the circle of radius 1 around (0, 0), clockwise with y downwards.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from selshift.data.tree import Tree

Style = Literal["phylogram", "cladogram", "circular"]
STYLES: tuple[Style, ...] = ("phylogram", "cladogram", "circular")

ROOT_STUB = 0.03  # The root gets a short branch, to show and to paint the ancestral condition.
_SWEEP = np.radians(350)
_ARC_STEP = np.radians(2)
_WEDGE_HALF_HEIGHT = 0.42


class Strokes(NamedTuple):
    """Straight lines as (line, end, xy), and the branch that each belongs to."""

    lines: np.ndarray
    branches: np.ndarray


class ScaleBar(NamedTuple):
    """A round branch length, and its width in x."""

    length: float
    width: float


@dataclass(frozen=True, eq=False)
class TreeLayout:
    """Get one from `lay_out`. A node inside a collapsed clade has that clade's place.

    Attributes:
        leaves: The node on each row: a tip, or a collapsed clade.
        shown_as: For each node, itself, or the collapsed clade that hides it.
        depths: Each node's distance from the left edge or the centre.
        rows: Each node's row; between rows for inner nodes.
        reaches: For each row, the depth of its deepest tip.
        unit: The depth of one unit of branch length; NaN if lengths are not drawn.
    """

    tree: Tree
    style: Style
    leaves: np.ndarray
    shown_as: np.ndarray
    depths: np.ndarray
    rows: np.ndarray
    reaches: np.ndarray
    unit: float

    @property
    def num_rows(self) -> int:
        return len(self.leaves)

    @cached_property
    def visible(self) -> np.ndarray:
        """The nodes that are drawn."""
        return np.flatnonzero(self.shown_as == np.arange(self.tree.num_nodes))

    @cached_property
    def collapsed(self) -> np.ndarray:
        """The clades that are drawn as wedges."""
        return self.leaves[~self.tree.is_tip[self.leaves]]

    def angles(self, rows: np.ndarray) -> np.ndarray:
        """In a circular tree, the direction of rows, in radians clockwise from the right."""
        return (2 * np.pi - _SWEEP) / 2 + _SWEEP * (rows + 0.5) / self.num_rows

    def place(self, depths: np.ndarray | float, rows: np.ndarray) -> np.ndarray:
        """The points at these depths and rows, with a last axis of (x, y)."""
        if self.style == "circular":
            angles = self.angles(rows)
            return np.stack([depths * np.cos(angles), depths * np.sin(angles)], axis=-1)
        return np.stack(np.broadcast_arrays(depths, rows), axis=-1).astype(float)

    @cached_property
    def points(self) -> np.ndarray:
        """Each node's (x, y)."""
        return self.place(self.depths, self.rows)

    @cached_property
    def midpoints(self) -> np.ndarray:
        """The middle of each branch, where its marks go."""
        return self.place((self._starts + self.depths) / 2, self.rows)

    @cached_property
    def wedges(self) -> np.ndarray:
        """A triangle for each of `collapsed`, as (clade, corner, xy)."""
        rows = self.rows[self.collapsed]
        reaches = self.reaches[rows.astype(np.intp)]
        above, below = (self.place(reaches, rows + s * _WEDGE_HALF_HEIGHT) for s in (-1, 1))
        return np.stack([self.points[self.collapsed], above, below], axis=1)

    @cached_property
    def strokes(self) -> Strokes:
        """Every visible branch: its own line, then its part of the bar that joins its siblings."""
        nodes = self.visible
        rows, starts = self.rows[nodes], self._starts[nodes]
        own = np.stack([self.place(starts, rows), self.points[nodes]], axis=1)

        spans = self._joints - rows
        pieces = (spans != 0).astype(np.intp)
        if self.style == "circular":
            pieces = np.ceil(np.abs(spans) * _SWEEP / self.num_rows / _ARC_STEP).astype(np.intp)
        owners = np.repeat(np.arange(len(nodes)), pieces)
        steps = np.arange(len(owners)) - (np.cumsum(pieces) - pieces)[owners]
        shares = (steps[:, None] + np.arange(2)) / pieces[owners, None]
        bars = self.place(starts[owners, None], rows[owners, None] + shares * spans[owners, None])
        return Strokes(np.concatenate([own, bars]), np.r_[nodes, nodes[owners]])

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.r_[0.0, self.depths[self.tree.parents[1:]]]

    @property
    def _joints(self) -> np.ndarray:
        """For each visible branch, the row where its bar ends: its parent's, or a sibling's."""
        parents, rows = self.tree.parents[self.visible], self.rows[self.visible]
        joints = np.r_[rows[0], self.rows[parents[1:]]]
        order = np.argsort(parents, kind="stable")
        siblings = parents[order[:-1]] == parents[order[1:]]
        upper, lower = order[:-1][siblings], order[1:][siblings]
        centres = joints[upper]
        above, below = rows[lower] < centres, rows[upper] > centres
        joints[upper[above]] = rows[lower[above]]
        joints[lower[below]] = rows[upper[below]]
        return joints

    def scale_bar(self, widest: float = 0.25) -> ScaleBar | None:
        """The longest bar of 1, 2 or 5 times a power of ten that fits; None without lengths."""
        if np.isnan(self.unit):
            return None
        exponent = int(np.floor(np.log10(widest / self.unit)))
        lengths = (float(f"{digit}e{exponent}") for digit in (5, 2))
        length = next((x for x in lengths if x * self.unit <= widest), float(f"1e{exponent}"))
        return ScaleBar(length, length * self.unit)

    def branch_at(
        self, x: float, y: float, scale: tuple[float, float], tolerance: float = 6
    ) -> int | None:
        """The nearest branch or wedge within `tolerance` pixels, at `scale` pixels to a unit."""
        lines, branches = self._targets
        ends = (lines - (x, y)) * scale
        start, run = ends[:, 0], ends[:, 1] - ends[:, 0]
        squares = np.maximum(np.einsum("ij,ij->i", run, run), 1e-12)
        along = np.clip(-np.einsum("ij,ij->i", start, run) / squares, 0, 1)
        distances = np.hypot(*(start + along[:, None] * run).T)
        # A branch too short to see would otherwise always lose to the longer lines it touches.
        nearest = (distances - 0.5 * (squares < 1)).argmin()
        return int(branches[nearest]) if distances[nearest] <= tolerance else None

    def branches_in(self, x0: float, y0: float, x1: float, y1: float) -> np.ndarray:
        """The branches whose own lines touch a box, with all that such a wedge hides."""
        own = self.strokes.lines[: len(self.visible)]
        lines = np.concatenate([own, self._wedge_axes])
        centre, half = np.array([x0 + x1, y0 + y1]) / 2, np.abs([x1 - x0, y1 - y0]) / 2
        offsets, runs = (lines[:, 0] + lines[:, 1]) / 2 - centre, (lines[:, 1] - lines[:, 0]) / 2
        # A line misses a box only if the x axis, the y axis or its own normal separates them.
        overlaps = (np.abs(offsets) <= half + np.abs(runs)).all(axis=1)
        across = np.abs(offsets[:, 0] * runs[:, 1] - offsets[:, 1] * runs[:, 0])
        touched = overlaps & (across <= np.abs(runs) @ half[::-1])
        return np.flatnonzero(np.isin(self.shown_as, np.r_[self.visible, self.collapsed][touched]))

    def leaf_at(self, x: float, y: float) -> int | None:
        """The tip or collapsed clade on the row of a point, such as a click on a name."""
        if self.style == "circular":
            turned = np.arctan2(y, x) % (2 * np.pi) - (2 * np.pi - _SWEEP) / 2
            y = turned / _SWEEP * self.num_rows - 0.5
        row = int(np.floor(y + 0.5))
        return int(self.leaves[row]) if 0 <= row < self.num_rows else None

    @cached_property
    def _wedge_axes(self) -> np.ndarray:
        return np.stack([self.wedges[:, 0], self.wedges[:, 1:].mean(axis=1)], axis=1)

    @cached_property
    def _targets(self) -> Strokes:
        lines, branches = self.strokes
        return Strokes(np.concatenate([lines, self._wedge_axes]), np.r_[branches, self.collapsed])


def lay_out(tree: Tree, style: Style = "phylogram", collapsed: Iterable[int] = ()) -> TreeLayout:
    """Place a tree, with one row for each collapsed clade. Without lengths, tips line up."""
    nodes = np.arange(tree.num_nodes)
    shown_as, is_leaf = nodes.copy(), tree.is_tip.copy()
    for node in sorted(collapsed):
        if shown_as[node] == node:
            shown_as[tree.clade(node)], is_leaf[node] = node, True
    leaves = np.flatnonzero(is_leaf & (shown_as == nodes))

    # A NaN length makes the comparison false.
    measured = style != "cladogram" and bool(tree.depths.max() > 0)
    depths = tree.depths if measured else _levels(tree)
    unit = (1 - ROOT_STUB) / (depths.max() or 1)
    depths = ROOT_STUB + unit * depths
    clades = np.c_[leaves, tree.clade_ends[leaves]].ravel()
    reaches = np.maximum.reduceat(np.r_[depths, 0], clades)[::2]
    rows = _rows(tree, leaves, np.flatnonzero(~is_leaf & (shown_as == nodes)))
    return TreeLayout(
        tree, style, leaves, shown_as, depths[shown_as], rows[shown_as], reaches,
        unit if measured else np.nan,
    )  # fmt: skip


def _levels(tree: Tree) -> np.ndarray:
    """Depths that put every tip at the same level, and each node just above its children."""
    heights, parents = [0] * tree.num_nodes, tree.parents.tolist()
    for node in range(tree.num_nodes - 1, 0, -1):
        if heights[node] >= heights[parents[node]]:
            heights[parents[node]] = heights[node] + 1
    return heights[0] - np.array(heights, float)


def _rows(tree: Tree, leaves: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """Leaves count up from 0, and an inner node is midway between its outer children."""
    start = np.zeros(tree.num_nodes)
    start[leaves] = np.arange(len(leaves))
    last_children = np.zeros(tree.num_nodes, np.intp)
    np.maximum.at(last_children, tree.parents[1:], np.arange(1, tree.num_nodes))
    rows = start.tolist()
    for node, last in zip(inner[::-1].tolist(), last_children[inner[::-1]].tolist(), strict=True):
        rows[node] = (rows[node + 1] + rows[last]) / 2
    return np.array(rows)
