"""What each independent origin of the trait contributes to a site."""

from dataclasses import dataclass

import numpy as np

from selshift.analysis.evidence.history import History
from selshift.data.dataset import Dataset
from selshift.data.notice import counted
from selshift.data.painting import UNKNOWN


@dataclass(frozen=True)
class Origin:
    """A stretch of connected foreground branches, which begins at `node`.

    Attributes:
        covered: How many of its tips have a certain residue.
        with_residue: How many have the residue that the foreground gains.
        departed: How many have any residue but the background's usual one.
        gains: How often that residue arose on its branches.
    """

    node: int
    name: str
    tips: int
    covered: int
    with_residue: int
    departed: int
    gains: int

    @property
    def carries(self) -> bool:
        return self.with_residue > 0 or self.gains > 0

    @property
    def changed_otherwise(self) -> bool:
        """Whether at least half of its tips have changed, but to other residues."""
        return not self.carries and 2 * self.departed >= self.covered > 0


def stretch_starts(dataset: Dataset) -> np.ndarray:
    """For each branch, the node at which its condition began; −1 for an unknown tip."""
    tree, painting = dataset.tree, dataset.painting
    starts = tree.parents.copy()
    beginnings = np.r_[0, painting.transitions(tree)]
    starts[beginnings] = beginnings
    for _ in range(tree.num_nodes.bit_length()):  # Each step doubles the distance climbed.
        starts = starts[starts]
    return np.where(painting.branches == UNKNOWN, -1, starts)


def origins_at(dataset: Dataset, history: History, usual: int, gained: int) -> tuple[Origin, ...]:
    """Every origin, from the top of the tree down. Residues are given by their index, or −1."""
    tree, starts = dataset.tree, stretch_starts(dataset)
    nodes = dataset.painting.origins(tree)
    has = (history.residues == gained) & (gained >= 0)

    def tally(branches: np.ndarray) -> list[int]:
        return np.bincount(starts[branches] + 1, minlength=tree.num_nodes + 1)[nodes + 1].tolist()

    return tuple(
        map(
            Origin,
            nodes.tolist(),
            [_clade_name(dataset, node) for node in nodes.tolist()],
            tally(tree.tips),
            tally(tree.is_tip & (history.residues >= 0)),
            tally(tree.is_tip & has),
            tally(tree.is_tip & (history.residues >= 0) & (history.residues != usual)),
            tally(history.substitutions[has[history.substitutions]]),
        )
    )


def _clade_name(dataset: Dataset, node: int) -> str:
    names = dataset.tree.tip_names[dataset.tree.rows(node)]
    return min(names) + f" and {counted(len(names) - 1, 'relative')}" * (len(names) > 1)
