"""Which condition holds on each branch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from selshift.data.arrays import frozen
from selshift.data.trait import Trait
from selshift.data.tree import Tree, TreeEdit
from selshift.runtime.errors import SelShiftError

BACKGROUND = 0
UNKNOWN = -1
MAX_CONDITIONS = 64

# A grey, then the colours of Okabe and Ito (2008), which colour-blind readers can tell apart.
_BACKGROUND_COLOUR = "#8a929c"
_FOREGROUND_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#f0e442")


@dataclass(frozen=True)
class Condition:
    name: str
    colour: str


def default_condition(index: int, name: str | None = None) -> Condition:
    if index == BACKGROUND:
        return Condition(name or "Background", _BACKGROUND_COLOUR)
    colour = _FOREGROUND_COLOURS[(index - 1) % len(_FOREGROUND_COLOURS)]
    return Condition(name or ("Foreground" if index == 1 else f"Foreground {index}"), colour)


@dataclass(frozen=True, eq=False)
class Painting:
    """The conditions of one tree's branches.

    Attributes:
        branches: For each node, the index of the condition on the branch above it; at the root,
            the ancestral condition. Only a tip may be `UNKNOWN`, and detectors then leave it out.
        conditions: The background, then the foregrounds. Some may be unused.
        trait: A continuous trait, in place of paint. A data set then derives the rest from it.
    """

    branches: np.ndarray
    conditions: tuple[Condition, ...]
    trait: Trait | None = None

    def __post_init__(self) -> None:
        if len(self.conditions) > MAX_CONDITIONS:
            raise SelShiftError(
                f"There are {len(self.conditions)} conditions; the limit is {MAX_CONDITIONS}."
            )
        object.__setattr__(self, "branches", frozen(self.branches, np.int64))
        if self.branches.min() < UNKNOWN or self.branches.max() >= len(self.conditions):
            raise ValueError("A branch has a condition that the painting lacks.")

    @classmethod
    def of(cls, branches: Sequence[int] | np.ndarray, names: Sequence[str] = ()) -> "Painting":
        """A painting in the default colours, with default names where `names` has none."""
        count = max(2, len(names), int(np.max(branches)) + 1)
        padded = [*names, *[""] * (count - len(names))]
        return cls(np.array(branches), tuple(map(default_condition, range(count), padded)))

    @classmethod
    def blank(cls, tree: Tree) -> "Painting":
        return cls.of(np.zeros(tree.num_nodes, np.int64))

    @property
    def num_conditions(self) -> int:
        return len(self.conditions)

    def require_conditions(self, subject: str) -> None:
        if refusal := self.continuous_refusal(subject):
            raise SelShiftError(refusal)

    def continuous_refusal(self, subject: str) -> str | None:
        """Why something that works on conditions cannot work here, if the trait is continuous."""
        if self.trait is None:
            return None
        return (
            f"{subject} needs conditions, and {self.trait.name!r} is a continuous trait. "
            "Clear the paint, or split the trait into two conditions (--trait-scale halves)."
        )

    def painted(self, branches: int | slice | Sequence[int] | np.ndarray, to: int) -> "Painting":
        self.require_conditions("Painting by hand")
        changed = self.branches.copy()
        changed[branches] = to
        return replace(self, branches=changed)

    def edited(self, edit: TreeEdit) -> "Painting":
        """On an edited tree, where each branch has the paint of the one that it continues."""
        tree, branches = edit.tree, self.branches[edit.sources]
        # Rooting on an unknown tip's branch makes inner nodes of it; they take a neighbour's.
        for node in np.flatnonzero((branches == UNKNOWN) & ~tree.is_tip)[::-1]:
            branches[node] = max(BACKGROUND, branches[tree.children(node)].max())
        return replace(self, branches=branches)

    def transitions(self, tree: Tree) -> np.ndarray:
        """The branches whose condition differs from the one above, gains and losses alike."""
        differs = (self.branches != self.branches[tree.parents]) & (self.branches != UNKNOWN)
        return np.flatnonzero(differs[1:]) + 1

    def origins(self, tree: Tree) -> np.ndarray:
        """The nodes at which a foreground condition begins, which the root may be."""
        starts = np.r_[0, self.transitions(tree)]
        return starts[self.branches[starts] > BACKGROUND]

    def same_as(self, other: "Painting") -> bool:
        """Whether the same branches have the same conditions, whatever their names and colours."""
        return self.trait == other.trait and np.array_equal(self.branches, other.branches)
