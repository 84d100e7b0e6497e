"""The tree and its conditions, as the model sees them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from selshift.data.alphabet import Alphabet
from selshift.data.dataset import Dataset
from selshift.data.genetic_code import GeneticCode
from selshift.data.tree import Tree

# Sets the detector's random numbers apart from those of others with the same seed.
STREAM = 4000
# Of the mean length. Sequences may differ across a branch of length zero.
_SHORTEST_BRANCH = 1e-3


@dataclass(frozen=True, eq=False)
class Design:
    """Everything about a data set but its sites.

    Attributes:
        tree: With a mean branch length near 1, whatever the user's unit.
        conditions: For each node, an index into `painted`.
        painted: The painting's conditions that some branch has.
    """

    tree: Tree
    conditions: np.ndarray
    painted: np.ndarray
    alphabet: Alphabet

    @classmethod
    def of(cls, dataset: Dataset) -> "Design":
        lengths, branches = dataset.tree.lengths, dataset.painting.branches
        # float32 drops the rounding errors of the unit, which would change the random histories.
        relative = (lengths / (lengths[1:].mean() or 1)).astype(np.float32)
        tree = dataset.tree.with_lengths(np.maximum(relative, _SHORTEST_BRANCH))
        painted = np.unique(branches[1:])
        root = branches[0] if branches[0] in painted else painted[0]
        conditions = np.searchsorted(painted, np.append(root, branches[1:]))
        return cls(tree, conditions, painted, dataset.alignment.alphabet)

    @property
    def code(self) -> GeneticCode:
        return self.alphabet.code

    @property
    def is_codon(self) -> bool:
        return self.alphabet.kind == "codon"

    @property
    def num_conditions(self) -> int:
        return len(self.painted)

    @property
    def root_condition(self) -> int:
        return int(self.conditions[0])

    @cached_property
    def contrasts(self) -> np.ndarray:
        """The ways to set one condition (1) against the rest (0), as (contrast, condition)."""
        return np.eye(self.num_conditions, dtype=np.int64)[int(self.num_conditions == 2) :]

    @cached_property
    def sides(self) -> np.ndarray:
        """1 where a condition is on a side of a contrast, as (contrast, side, condition)."""
        return np.stack([1 - self.contrasts, self.contrasts], axis=1).astype(np.float32)

    @property
    def block_size(self) -> int:
        """How many sites' histories can be weighed in well under a second."""
        return 8 * min(32, max(1, 512 // self.num_conditions**2))


def blocks(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def spread(count: int, most: int) -> np.ndarray:
    """At most so many evenly spaced indices."""
    kept = min(count, most)
    return np.arange(kept) * count // kept
