"""Carry a painting over to another tree of the same tips."""

from dataclasses import replace

import numpy as np

from selshift.analysis.inputs.ancestors import by_parsimony
from selshift.data.dataset import Dataset
from selshift.data.notice import Notice, counted
from selshift.data.tree import Tree


def with_paint_of(old: Dataset, new: Dataset, rows: np.ndarray) -> Dataset:
    """Branches with the same tips keep their paint; the others are painted by parsimony.

    `rows` has each new tip's row in the old data set.
    """
    # A clade is known by the sum of its tips' random numbers. Missing tips count for nothing.
    numbers = np.zeros(old.tree.num_tips, np.uint64)
    numbers[rows] = np.random.default_rng(0).integers(1, 2**63, len(rows), np.uint64)
    paint = dict(zip(_clades(old.tree, numbers), old.painting.branches.tolist(), strict=True))
    clades = _clades(new.tree, numbers[rows])
    guessed = by_parsimony(new.tree, old.tip_conditions[rows], old.painting.num_conditions).states
    branches = [paint.get(clade, guess) for clade, guess in zip(clades, guessed, strict=True)]

    notices = [Notice("painted", "Carried the paint over to the branches with the same tips.")]
    lost = sum(paint[clade] > 0 for clade in paint.keys() - {0, *clades})
    if unseen := sum(clade not in paint for clade in clades):
        text = (
            f"The new tree has {counted(unseen, 'other clade')}, painted by parsimony from the "
            f"tips, and lacks {counted(lost, 'foreground clade')} of the old one."
        )
        notices.append(Notice("painted", text, warning=lost > 0))
    painting = replace(old.painting, branches=np.array(branches))
    return new.with_painting(painting).with_notices(*notices)


def _clades(tree: Tree, numbers: np.ndarray) -> list[int]:
    sums = np.r_[np.uint64(0), np.cumsum(numbers)][tree.tips_before]
    return (sums[tree.clade_ends] - sums[:-1]).tolist()
