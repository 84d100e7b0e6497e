"""NNI and SPR on a rooted tree. Each says where every branch came from, so paint follows."""

import numpy as np

from selshift.data.tree import Tree, TreeEdit
from selshift.phylogeny.splits import branch_splits
from selshift.runtime.errors import SelShiftError

_LEFT_OUT = -2


def nni(tree: Tree, branch: int) -> list[TreeEdit]:
    """The trees in which each child of an inner branch changes places with a neighbour above.

    In a binary tree these are its two nearest-neighbour interchanges; a tip's branch has none.
    """
    if branch == 0 or tree.is_tip[branch]:
        return []
    neighbours = [node for node in tree.children(int(tree.parents[branch])) if node != branch]
    if tree.parents[branch] == 0 and len(neighbours) == 1:  # The branch runs through the root.
        neighbours = tree.children(neighbours[0])
    edits = []
    for neighbour in neighbours[:1]:
        for child in tree.children(branch):
            parents = tree.parents.copy()
            parents[[child, neighbour]] = parents[[neighbour, child]]
            edit = Tree.from_parents(parents, tree.lengths, tree.labels)
            edits.append(_without_stale_support(tree, edit))
    return edits


def spr(tree: Tree, subtree: int, target: int) -> TreeEdit:
    """Cut off the clade of node `subtree`, and graft it halfway along the branch `target`.

    Both halves continue the target. A target of 0 makes the clade the sister of all the rest.
    """
    if subtree <= target < tree.clade_ends[subtree]:
        raise SelShiftError("A clade cannot be moved onto one of its own branches.")
    joint, old_joint = tree.num_nodes, int(tree.parents[subtree])
    parents, lengths = np.r_[tree.parents, tree.parents[target]], np.r_[tree.lengths, 0]
    lengths[[target, joint]] = lengths[target] / 2
    parents[[subtree, target]] = joint
    if target == 0:
        lengths[[subtree, target]] = lengths[subtree] / 2
    if len(rest := np.flatnonzero(parents == old_joint)) == 1:
        lengths[rest] += lengths[old_joint]
        parents[rest], parents[old_joint] = parents[old_joint], _LEFT_OUT
    sources = np.r_[np.arange(joint), target]
    moved, old = Tree.from_parents(parents, lengths, (*tree.labels, ""), rank=sources)
    return _without_stale_support(tree, TreeEdit(moved, sources[old]))


def _without_stale_support(old: Tree, edit: TreeEdit) -> TreeEdit:
    """Support belongs to a split, so a new split has none."""
    support = {
        split: label
        for split, label, is_tip in zip(branch_splits(old), old.labels, old.is_tip, strict=True)
        if label and not is_tip
    }
    new = edit.tree
    labels = tuple(
        label if is_tip else support.get(split, "")
        for split, label, is_tip in zip(branch_splits(new), new.labels, new.is_tip, strict=True)
    )
    return TreeEdit(Tree(new.parents, new.lengths, labels), edit.sources)
