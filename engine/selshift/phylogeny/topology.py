"""An unrooted binary tree that a search changes in place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from selshift.data.tree import Tree, TreeEdit
from selshift.likelihood.gene_plan import NONE

Edge = tuple[int, int]


@dataclass(eq=False)
class Topology:
    """Tips are the first nodes, numbered as the alignment's rows.

    Attributes:
        links: Each node's three neighbours. A tip has one, and then `NONE`.
        lengths: Those of the branches to them.
    """

    links: np.ndarray
    lengths: np.ndarray

    @classmethod
    def unlinked(cls, num_tips: int) -> "Topology":
        return cls(np.full((2 * num_tips - 2, 3), NONE), np.zeros((2 * num_tips - 2, 3)))

    @classmethod
    def of(cls, tree: Tree, names: Sequence[str]) -> "Topology":
        """With the tips in the order of `names`. Polytomies are resolved at no length."""
        topology, rows = cls.unlinked(len(names)), {name: row for row, name in enumerate(names)}
        fresh, parents = iter(range(len(names), 2 * len(names))), tree.parents.tolist()
        waiting: dict[int, list[tuple[int, float]]] = {}
        for node in range(tree.num_nodes - 1, -1, -1):
            below = waiting.pop(node, None) or [(rows[tree.labels[node]], 0.0)]
            while len(below) > (1 if node else 2):
                joint = next(fresh)
                for child, length in below.pop(0), below.pop(0):
                    topology.link(joint, child, length)
                below.append((joint, 0.0))
            (top, length), *other = below
            if node:
                waiting.setdefault(parents[node], []).append((top, length + tree.lengths[node]))
            else:
                topology.link(top, other[0][0], length + other[0][1])
        return topology

    @property
    def num_tips(self) -> int:
        return len(self.links) // 2 + 1

    def copy(self) -> "Topology":
        return Topology(self.links.copy(), self.lengths.copy())

    def neighbours(self, node: int, but: int = NONE) -> list[int]:
        return [other for other in self.links[node].tolist() if other != but and other != NONE]

    def length(self, a: int, b: int) -> float:
        return self.lengths.item(a, self._slot(a, b))

    def set_length(self, a: int, b: int, length: float) -> None:
        self.lengths[a, self._slot(a, b)] = self.lengths[b, self._slot(b, a)] = length

    def link(self, a: int, b: int, length: float) -> None:
        self.links[a, self._slot(a, NONE)], self.links[b, self._slot(b, NONE)] = b, a
        self.set_length(a, b, length)

    def unlink(self, a: int, b: int) -> float:
        length = self.length(a, b)
        self.links[a, self._slot(a, b)] = self.links[b, self._slot(b, a)] = NONE
        return length

    def insert(self, joint: int, near: int, far: int) -> None:
        """Put a loose node halfway along a branch."""
        half = self.unlink(near, far) / 2
        self.link(joint, near, half)
        self.link(joint, far, half)

    def regraft(self, joint: int, subtree: int, near: int, far: int) -> list[int]:
        """Move `joint`, with the subtree on it, to a branch. Returns the nodes that changed."""
        a, b = self.neighbours(joint, but=subtree)
        self.link(a, b, self.unlink(joint, a) + self.unlink(joint, b))
        self.insert(joint, near, far)
        return [joint, subtree, near, far, a, b]

    def edges(self, touching: Iterable[int] | None = None) -> list[Edge]:
        """Branches as (upper, lower) from tip 0, depth first, so that neighbours are close."""
        links, found, stack = self.links.tolist(), [], [(0, self.links.item(0, 0))]
        while stack:
            found.append(stack.pop())
            above, node = found[-1]
            stack += [(node, below) for below in links[node] if below != above and below != NONE]
        if touching is None:
            return found
        nodes = set(touching)
        return [edge for edge in found if edge[0] in nodes or edge[1] in nodes]

    def around(self, nodes: Iterable[int], radius: int) -> set[int]:
        """The nodes at most `radius` branches from any of these."""
        found = rim = set(nodes)
        for _ in range(radius):
            rim = {other for node in rim for other in self.neighbours(node)} - found
            found = found | rim
        return found

    def tree(self, names: Sequence[str]) -> TreeEdit:
        """Rooted beside tip 0, with the node here that each node there is."""
        (_, root), *rest = self.edges()
        parents, lengths = np.full(len(self.links), NONE), np.zeros(len(self.links))
        for above, node in (root, 0), *rest:
            parents[node], lengths[node] = above, self.length(above, node)
        return Tree.from_parents(parents, lengths, [*names, *[""] * (len(names) - 2)])

    def _slot(self, node: int, neighbour: int) -> int:
        return self.links[node].tolist().index(neighbour)
