"""A rooted tree in arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from selshift.data.arrays import frozen


class TreeEdit(NamedTuple):
    """A new tree, and for each of its branches the old branch that it continues."""

    tree: "Tree"
    sources: np.ndarray


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes are numbered in preorder, so the root is 0 and each clade is a run of numbers.

    Counting down visits children before parents; nothing needs to recurse. A branch has the
    number of the node below it. Nodes may have any number of children.

    Attributes:
        parents: Each node's parent; −1 for the root.
        lengths: Each branch's length; NaN if it has none, and 0 for the root.
        labels: A tip's name, or the support or label of an inner branch, which may be empty.
    """

    parents: np.ndarray
    lengths: np.ndarray
    labels: tuple[str, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "parents", frozen(self.parents, np.int64))
        object.__setattr__(self, "lengths", frozen(np.r_[0.0, self.lengths[1:]], np.float64))
        if not len(self.parents) == len(self.lengths) == len(self.labels):
            raise ValueError("A tree needs a parent, a length and a label for each node.")

    @classmethod
    def from_parents(
        cls,
        parents: Sequence[int] | np.ndarray,
        lengths: Sequence[float] | np.ndarray,
        labels: Sequence[str],
        rank: np.ndarray | None = None,
    ) -> TreeEdit:
        """A tree from nodes in any order, and for each of its nodes the number it had.

        The root has parent −1, and a node with parent −2 is left out. Siblings are sorted by
        `rank`, and then by their number.
        """
        parents = np.asarray(parents, np.int64)
        old = _preorder(parents, rank)
        new = np.full(len(parents) + 1, -1)
        new[old] = np.arange(len(old))
        tree = cls(
            new[parents[old]], np.asarray(lengths)[old], tuple([labels[i] for i in old.tolist()])
        )
        return TreeEdit(tree, old)

    @property
    def num_nodes(self) -> int:
        return len(self.parents)

    @property
    def num_tips(self) -> int:
        return len(self.tips)

    @cached_property
    def num_children(self) -> np.ndarray:
        return frozen(np.bincount(self.parents[1:], minlength=self.num_nodes))

    @cached_property
    def is_tip(self) -> np.ndarray:
        return frozen(self.num_children == 0)

    @cached_property
    def tips(self) -> np.ndarray:
        """The tips' nodes, from top to bottom. A data set's rows are in this order."""
        return frozen(np.flatnonzero(self.is_tip))

    @cached_property
    def tip_names(self) -> tuple[str, ...]:
        return tuple([self.labels[tip] for tip in self.tips.tolist()])

    @cached_property
    def tips_before(self) -> np.ndarray:
        """How many tips precede each node, and then the total. For a tip, this is its row."""
        return frozen(np.r_[0, np.cumsum(self.is_tip)])

    @cached_property
    def clade_ends(self) -> np.ndarray:
        """For each node, one past the last node of its clade."""
        return frozen(np.arange(self.num_nodes) + self.sum_below(np.ones(self.num_nodes, np.int64)))

    @cached_property
    def clade_sizes(self) -> np.ndarray:
        """The number of tips in each node's clade."""
        return frozen(self.tips_before[self.clade_ends] - self.tips_before[:-1])

    @cached_property
    def depths(self) -> np.ndarray:
        """Each node's distance from the root."""
        return frozen(self.sum_above(self.lengths))

    @cached_property
    def in_name_order(self) -> TreeEdit:
        """The same tree with siblings sorted by their first tip name, however it was drawn."""
        first = np.full(self.num_nodes, self.num_tips)
        first[self.tips[np.argsort(self.tip_names)]] = np.arange(self.num_tips)
        ranks, parents = first.tolist(), self.parents.tolist()
        for node in range(self.num_nodes - 1, 0, -1):
            ranks[parents[node]] = min(ranks[parents[node]], ranks[node])
        return self.from_parents(self.parents, self.lengths, self.labels, np.array(ranks))

    @property
    def total_length(self) -> float:
        return float(self.lengths.sum())

    def clade(self, node: int) -> slice:
        """The node and all its descendants."""
        return slice(node, int(self.clade_ends[node]))

    def rows(self, node: int) -> slice:
        """The tips of the node's clade, as positions in `tips`."""
        return slice(int(self.tips_before[node]), int(self.tips_before[self.clade_ends[node]]))

    def children(self, node: int) -> list[int]:
        found, child = [], node + 1
        while child < self.clade_ends[node]:
            found.append(child)
            child = int(self.clade_ends[child])
        return found

    def common_ancestor(self, nodes: Sequence[int] | np.ndarray) -> int:
        first, last = int(np.min(nodes)), int(np.max(nodes))
        return int(np.flatnonzero(self.clade_ends[: first + 1] > last)[-1])

    def sum_below(self, values: np.ndarray) -> np.ndarray:
        """For each node, the sum of `values` over its clade."""
        totals, parents = values.tolist(), self.parents.tolist()
        for node in range(self.num_nodes - 1, 0, -1):
            totals[parents[node]] += totals[node]
        return np.array(totals)

    def sum_above(self, values: np.ndarray) -> np.ndarray:
        """For each node, the sum of `values` over it and its ancestors."""
        totals, parents = values.tolist(), self.parents.tolist()
        for node in range(1, self.num_nodes):
            totals[node] += totals[parents[node]]
        return np.array(totals)

    def with_lengths(self, lengths: np.ndarray) -> "Tree":
        return replace(self, lengths=lengths)

    def same_as(self, other: "Tree") -> bool:
        return self is other or (
            self.labels == other.labels
            and np.array_equal(self.parents, other.parents)
            and np.array_equal(self.lengths, other.lengths, equal_nan=True)
        )


def _preorder(parents: np.ndarray, rank: np.ndarray | None) -> np.ndarray:
    """The root's descendants in preorder, by doubling the reach of each step in place of a walk."""
    end = len(parents)
    nodes = np.argsort(parents, kind="stable") if rank is None else np.lexsort((rank, parents))
    nodes = nodes[parents[nodes] >= 0]
    siblings = parents[nodes[1:]] == parents[nodes[:-1]]
    # After its clade comes a node's next sibling, or else whatever follows its parent's clade.
    after = np.full(end + 1, end)
    after[nodes[:-1][siblings]] = nodes[1:][siblings]
    last = nodes[np.r_[~siblings, True][: len(nodes)]]
    climb = np.arange(end + 1)
    climb[last] = parents[last]
    for _ in range(end.bit_length()):
        climb = climb[climb]
    following = after[climb]
    first = nodes[np.r_[True, ~siblings][: len(nodes)]]
    following[parents[first]] = first
    order = np.flatnonzero(parents == -1)[:1]
    for _ in range(end.bit_length()):
        order, following = np.concatenate([order, following[order]]), following[following]
    return order[order != end]
