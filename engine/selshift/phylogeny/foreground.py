"""The foreground's length, age and conflicting length (Diekmann and Pereira-Leal 2015)."""

import numpy as np

from selshift.data.painting import BACKGROUND, Painting
from selshift.data.tree import Tree
from selshift.phylogeny.clades import ABSENT, CladeMatch
from selshift.phylogeny.splits import branch_splits


def foreground_branches(painting: Painting) -> np.ndarray:
    """A continuous trait has none."""
    return np.flatnonzero((painting.branches[1:] > BACKGROUND) & (painting.trait is None)) + 1


def foreground_splits(tree: Tree, painting: Painting) -> frozenset[int]:
    branches = foreground_branches(painting).tolist()
    return frozenset(map(branch_splits(tree).__getitem__, branches) if branches else ())


def foreground_length(tree: Tree, painting: Painting) -> float:
    return float(tree.lengths[foreground_branches(painting)].sum())


def foreground_age(tree: Tree, painting: Painting, tip: int | None = None) -> float:
    """The mean distance of the foreground's nodes from their own tips, or from the one given."""
    branches = foreground_branches(painting)
    if not len(branches):
        return np.nan
    nodes = np.union1d(branches, tree.parents[branches])
    if tip is None:
        present = (tree.sum_below(tree.depths * tree.is_tip) / tree.clade_sizes)[nodes]
    else:
        present = tree.depths[tip]
    return float(np.mean(present - tree.depths[nodes]))


def conflicting_lengths(
    tree: Tree, painting: Painting, rival: Tree, stand_ins: np.ndarray
) -> np.ndarray:
    """For each of the tree's tips, how much more foreground lies above it in the rival.

    Both trees are measured with the first one's lengths, so only the topology counts.

    Args:
        stand_ins: For each foreground node, the rival's node that takes its place, or `ABSENT`.
    """
    match, branches = CladeMatch(tree, rival), painting.branches
    changes = (branches != branches[tree.parents]).astype(np.int64)
    is_one_colour = tree.sum_below(changes) == changes
    gained = np.zeros(tree.num_tips)
    # Within a wholly painted clade, a lost branch conflicts only for the tips that left the clade.
    outermost = np.arange(tree.num_nodes)
    for node in foreground_branches(painting).tolist():
        parent = tree.parents[node]
        if parent and is_one_colour[parent]:
            outermost[node] = outermost[parent]
        if stand_ins[node] == match.in_new[node] != ABSENT:
            continue
        below, stand_in = np.zeros(tree.num_tips), stand_ins[outermost[node]]
        if stand_in != ABSENT:
            below[match.rows[rival.rows(stand_in)]] = 1
        counted = slice(None) if outermost[node] == node else tree.rows(node)
        below[tree.rows(node)] -= 1
        gained[counted] += tree.lengths[node] * below[counted]
    return gained
