"""Pruning, rerooting and reordering. Each says where every branch came from, so paint follows."""

import numpy as np

from selshift.data.tree import Tree, TreeEdit
from selshift.runtime.errors import SelShiftError

_ROOT, _LEFT_OUT = -1, -2


def prune(tree: Tree, keep: np.ndarray) -> TreeEdit:
    """Keep the tips whose rows are true in `keep`.

    Branches that end up in a line are joined: their lengths add up, and the joined branch
    continues the lowest of them, so that a tip always keeps its own condition.
    """
    if np.count_nonzero(keep) < 2:
        raise SelShiftError("A tree needs at least two tips.")
    kept_before = np.r_[0, np.cumsum(keep)][tree.tips_before]
    alive = kept_before[tree.clade_ends] > kept_before[:-1]
    living_children = np.bincount(tree.parents[1:][alive[1:]], minlength=tree.num_nodes)
    in_line = living_children == 1

    parents, lengths, passes = tree.parents.tolist(), tree.lengths.tolist(), in_line.tolist()
    for node in range(1, tree.num_nodes):
        parent = parents[node]
        if passes[parent]:
            parents[node] = parents[parent]
            lengths[node] += lengths[parent]
    kept_parents = np.where(alive & ~in_line, parents, _LEFT_OUT)
    return Tree.from_parents(kept_parents, lengths, tree.labels)


def reroot(tree: Tree, branch: int, position: float = 0.5) -> TreeEdit:
    """Put the root on a branch, at `position` from its lower end (0) to its upper end (1)."""
    if branch == 0:
        return TreeEdit(tree, np.arange(tree.num_nodes))
    root = tree.num_nodes
    parents = np.r_[tree.parents, _ROOT]
    sources = np.r_[np.arange(root), branch]
    below, above = branch, root
    while below != 0:
        node = tree.parents[below]
        parents[node], sources[node] = above, below
        below, above = node, node
    parents[branch] = root

    lengths = tree.lengths[sources]
    lengths[branch] *= position
    lengths[tree.parents[branch]] *= 1 - position
    # A branch that was turned over takes its support along; a tip's name stays with the tip.
    labels = [
        "" if source != node and tree.is_tip[source] else tree.labels[source]
        for node, source in enumerate(sources.tolist())
    ]
    labels[root] = ""
    rest = np.flatnonzero(parents == 0)
    if len(rest) == 1:  # The old root is now a mere point on a branch.
        (child,) = rest
        parents[child], parents[0] = parents[0], _LEFT_OUT
        lengths[child] += lengths[0]
        labels[child] = labels[child] or labels[0]
    rerooted, old = Tree.from_parents(parents, lengths, labels)
    return TreeEdit(rerooted, sources[old])


def ladderise(tree: Tree, small_first: bool = True) -> TreeEdit:
    """Sort each node's children by their number of tips."""
    rank = tree.clade_sizes if small_first else -tree.clade_sizes
    return Tree.from_parents(tree.parents, tree.lengths, tree.labels, rank)
