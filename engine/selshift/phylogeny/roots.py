"""Where an inferred tree is hung from. The likelihood says nothing of it."""

import numpy as np

from selshift.data.tree import Tree
from selshift.data.tree_edits import ladderise, reroot
from selshift.phylogeny.splits import branch_splits


def hung(tree: Tree, like: Tree | None = None) -> Tree:
    """Rooted as `like` is, if it has that branch; else unrooted, and drawn from its middle."""
    reach = np.maximum(*_from_farthest_tips(tree))
    middle = int(np.where(tree.is_tip, np.inf, reach).argmin())
    if like is not None and like.num_children[0] <= 3:
        splits, theirs = branch_splits(tree), branch_splits(like)
        for basal in (child for child in like.children(0) if theirs[child] in splits):
            branch = splits.index(theirs[basal])
            if like.num_children[0] == 2:
                return ladderise(reroot(tree, branch).tree).tree
            below = like.tip_names[like.rows(basal).start] in tree.tip_names[tree.rows(branch)]
            middle = int(tree.parents[branch]) if below else branch
    parents, lengths, node = tree.parents.copy(), tree.lengths.copy(), middle
    parents[middle] = -1
    while node:
        above = int(tree.parents[node])
        parents[above], lengths[above], node = node, tree.lengths[node], above
    return ladderise(Tree.from_parents(parents, lengths, tree.labels).tree).tree


def _from_farthest_tips(tree: Tree) -> list[np.ndarray]:
    """Every node's distance from each end of the tree's longest path."""
    found, nodes = [tree.depths], np.arange(tree.num_nodes)
    for _ in range(2):
        end = found[-1].argmax()
        towards = (nodes <= end) & (tree.clade_ends > end)
        found.append(tree.depths[end] + tree.sum_above(np.where(towards, -1, 1) * tree.lengths))
    return found[1:]
