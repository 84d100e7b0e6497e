"""Fit a tree to the sequences that there are, and say what that did."""

from collections.abc import Container

import numpy as np

from selshift.data.notice import Notice, counted, listed
from selshift.data.tree_edits import prune
from selshift.formats.trees import PaintedTree


def pruned(painted: PaintedTree, tips: Container[str]) -> tuple[PaintedTree, np.ndarray]:
    """The tree on these tips, with no node of one child, and the node that each one was."""
    tree, branches = painted.tree, painted.painting.branches
    keep = np.array([name in tips for name in tree.tip_names])
    if keep.all() and not (tree.num_children == 1).any():
        return painted, np.arange(tree.num_nodes)
    edit = prune(tree, keep)
    result, notices = painted.edited(edit), []
    if lost := [name for name in tree.tip_names if name not in tips]:
        text = f"Pruned {counted(len(lost), 'tip')} with no sequence: {listed(lost)}."
        notices.append(Notice("pruned", text))
    if lost := [tree.labels[tip] for tip in tree.tips[~keep & (branches[tree.tips] > 0)].tolist()]:
        notices.append(Notice("pruned", f"The foreground loses {listed(lost)}.", warning=True))

    # In preorder, a node that was joined away is followed by its one surviving child.
    kept_before = np.r_[0, np.cumsum(keep)][tree.tips_before]
    alive = np.flatnonzero(kept_before[tree.clade_ends] > kept_before[:-1])
    alive = alive[alive >= edit.sources[0]]
    joined = ~np.isin(alive[:-1], edit.sources)
    if mixed := int(np.count_nonzero(joined & (np.diff(branches[alive]) != 0))):
        text = (
            f"In {counted(mixed, 'place')}, branches of different conditions were joined. The "
            "joined branch takes the condition of its part nearest the tips."
        )
        notices.append(Notice("pruned", text))
    return result.with_notices(*notices), edit.sources
