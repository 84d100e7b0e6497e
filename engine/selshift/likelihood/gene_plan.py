"""The order of a whole-gene likelihood's work, with nothing computed twice.

A step carries the partial likelihoods of a clade up its branch. Classes of sites that use the
same matrices throughout a clade share its step, and sites that agree throughout a clade share one
row of that step.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from selshift.data.tree import Tree

NONE = -1
RESCALE_BITS = 100  # A row that falls below 2⁻¹⁰⁰ is multiplied by 2¹⁰⁰, and that is counted.
SMALL = 2.0**-RESCALE_BITS
FLOOR = SMALL**3  # Rounding may leave an all but impossible state below zero.


class Forks(NamedTuple):
    """A tree in which no node has more than two children. Children come before parents.

    Attributes:
        children: For each fork, its two children. A tip has `NONE` and its row of the alignment;
            the second child of a node that has only one is a tip whose row is `NONE`.
        nodes: The tree's node that each fork is, or `NONE` where it resolves a polytomy.
    """

    children: np.ndarray
    nodes: np.ndarray

    @classmethod
    def of(cls, tree: Tree) -> "Forks":
        forks: list[tuple[int, int, int]] = []

        def add(left: int, right: int, node: int = NONE) -> int:
            forks.append((left, right, node))
            return len(forks) - 1

        waiting: dict[int, deque[int]] = {}
        parents, rows = tree.parents.tolist(), tree.tips_before.tolist()
        for node in range(tree.num_nodes - 1, -1, -1):
            below = waiting.pop(node, deque())
            if len(below) == 1:
                below.append(add(NONE, NONE))
            while len(below) > 2:
                below.append(add(below.popleft(), below.popleft()))
            left, right = below or (NONE, rows[node])
            waiting.setdefault(parents[node], deque()).append(add(left, right, node))
        table = np.array(forks)
        return cls(table[:, :2].copy(), table[:, 2].copy())


def plan_steps(forks: Forks, assignment: np.ndarray) -> np.ndarray:
    """Rows of (fork, node, left step, right step, matrix), ending with each class's root.

    `assignment` is (class, node). A step with no branch to climb has the matrix `NONE`.
    """
    nothing = [NONE] * len(assignment)
    steps: list[tuple[int, ...]] = []
    step_of: dict[int, list[int]] = {}
    pairs = zip(forks.children.tolist(), forks.nodes.tolist(), strict=True)
    for fork, ((left, right), node) in enumerate(pairs):
        below = (nothing, nothing) if left == NONE else (step_of.pop(left), step_of.pop(right))
        wanted = list(
            zip(*below, assignment[:, node].tolist() if node > 0 else nothing, strict=True)
        )
        distinct = wanted if node == 0 else list(dict.fromkeys(wanted))
        numbers = {key: len(steps) + index for index, key in enumerate(distinct)}
        step_of[fork] = [numbers[key] for key in wanted]
        steps += [(fork, node, *key) for key in distinct]
    return np.array(steps)


class Block(NamedTuple):
    """A run of patterns that one thread takes through every step.

    Attributes:
        sources: For each fork's rows in turn, the rows of its two children; at a tip, its cell.
        starts: Where each fork's rows begin in `sources`, and then their end.
        offsets: Where each step's rows begin in the workspace, and then their end.
    """

    patterns: slice
    sources: np.ndarray
    starts: np.ndarray
    offsets: np.ndarray
