"""The weaknesses of a painting as a test of its trait."""

import numpy as np

from selshift.data.dataset import Dataset
from selshift.data.notice import Notice, counted
from selshift.data.painting import BACKGROUND

_FEW_TIPS, _SMALL_SHARE = 3, 0.05


def design_warnings(dataset: Dataset) -> tuple[Notice, ...]:
    """Why this painting is a weak test of its trait. Quick enough for every repaint."""
    tree, painting = dataset.tree, dataset.painting
    transitions = painting.transitions(tree)
    if painting.trait or not len(transitions):
        return ()
    # A loss separates a trait from its clade as well as a gain does.
    ends = painting.branches[np.r_[transitions, tree.parents[transitions]]]
    used, changes = np.unique(ends, return_counts=True)
    texts = []
    for index, num_changes in zip(used.tolist(), changes.tolist(), strict=True):
        name = f"'{painting.conditions[index].name}'"
        if index > BACKGROUND and num_changes == 1:
            texts.append(
                f"{name} has a single origin, so a site that changed in that clade for any other "
                "reason looks the same as one that changed with the trait."
            )
        elif index > BACKGROUND and num_changes == 2:
            texts.append(
                f"{name} is gained or lost only twice, so a few sites will follow it by chance."
            )
        tips = int((dataset.tip_conditions == index).sum())
        length = tree.lengths[painting.branches == index].sum()
        if index > BACKGROUND and not tips:
            texts.append(
                f"{name} has inner branches only. That suits the branch-site test, but the other "
                "methods need tips to show its amino-acid preferences."
            )
        elif tips < _FEW_TIPS:
            texts.append(
                f"{name} has {counted(tips, 'tip')}, too few to show its amino-acid preferences."
            )
        elif length < _SMALL_SHARE * tree.total_length:
            texts.append(
                f"{name} has {length / tree.total_length:.1%} of the tree's length, so its sites "
                "had little time to change."
            )
    return tuple(Notice("painted", text, warning=True) for text in texts)
