"""A continuous trait on one tree: its ancestors, its colours, and the levels that models use."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from selshift.data.brownian import ancestral_values
from selshift.data.painting import UNKNOWN, Condition, Painting
from selshift.data.trait import Trait
from selshift.data.tree import Tree

_STEPS = 8  # Of equal width, and as many with equal numbers of branches.


def _blend(stops: tuple[str, ...], count: int) -> tuple[str, ...]:
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops]).T
    places = np.linspace(0, len(stops) - 1, count)
    mixed = np.array([np.interp(places, range(len(stops)), each) for each in channels]).T
    return tuple("#" + bytes(colour).hex() for colour in mixed.round().astype(int).tolist())


# From blue to orange, with no shade too pale for white paper or too dark for a dark screen.
SHADES = _blend(("#1f7ae0", "#8659d1", "#d6457f", "#f29111"), 32)


class Levels(NamedTuple):
    """Branches grouped by their values: each one's group, and the groups' means in rising order."""

    groups: np.ndarray
    means: np.ndarray


def sigmoid(values: ArrayLike, ends: ArrayLike, midpoint: float, slope: float) -> np.ndarray:
    """A logistic curve, stretched to run from 0 at the first end to 1 at the second."""
    ends = np.asarray(ends)
    (low, high), at_values = (
        np.tanh(slope * (x - midpoint) / 2) for x in (ends, np.clip(values, *ends))
    )
    return (at_values - low) / (high - low)


@dataclass(frozen=True, eq=False)
class Gradient:
    """All values here are on the trait's scale: logarithms, if that is logarithmic."""

    tree: Tree
    trait: Trait

    @cached_property
    def at_tips(self) -> np.ndarray:
        """NaN where unknown."""
        values = self.trait.values
        return self.trait.scaled([values.get(name, np.nan) for name in self.tree.tip_names])

    @cached_property
    def known(self) -> np.ndarray:
        """The known tips' values, in rising order."""
        return np.sort(self.at_tips[~np.isnan(self.at_tips)])

    @property
    def varies(self) -> bool:
        return len(self.known) > 1 and bool(self.known[0] < self.known[-1])

    @property
    def ends(self) -> tuple[float, float]:
        return (float(self.known[0]), float(self.known[-1])) if len(self.known) else (0.0, 0.0)

    @cached_property
    def at_nodes(self) -> np.ndarray:
        history = self.trait.history
        rng = None if history is None else np.random.default_rng(history)
        return ancestral_values(self.tree, self.at_tips, rng)

    @cached_property
    def on_branches(self) -> np.ndarray:
        """The mean of each branch's two ends; the root has its own value."""
        return (self.at_nodes + self.at_nodes[np.maximum(self.tree.parents, 0)]) / 2

    @cached_property
    def levels(self) -> Levels:
        values, cuts = self.on_branches, np.arange(1, _STEPS) / _STEPS
        edges = np.r_[np.quantile(values, cuts), values.min() + cuts * np.ptp(values)]
        # A value that lies on an edge must not change sides with the rounding of its last digit.
        edges = np.sort(edges) + 1e-9 * np.ptp(values)
        groups = np.unique(np.searchsorted(edges, values), return_inverse=True)[1]
        return Levels(groups, np.bincount(groups, values) / np.bincount(groups))

    @property
    def split(self) -> float:
        """The value that parts the lower tips from the higher: the median, but for ties."""
        if not self.varies:
            return self.ends[1]
        distinct, counts = np.unique(self.known, return_counts=True)
        last = np.abs(counts.cumsum()[:-1] - len(self.known) / 2).argmin()
        return float(distinct[last : last + 2].mean())

    @property
    def halves(self) -> Painting:
        """Lower and higher values as two conditions, which describe the data but test nothing."""
        name = self.trait.name
        conditions = Condition(f"Lower {name}", SHADES[0]), Condition(f"Higher {name}", SHADES[-1])
        return Painting(self._with_unknown(self._shown > self.split), conditions, self.trait)

    @cached_property
    def colouring(self) -> Painting:
        """A condition for each shade. None is the background, which is drawn faintly."""
        low, high = self.ends
        steps = np.rint((self._shown - low) / (high - low or 1) * (len(SHADES) - 1))
        conditions = tuple(Condition(self.trait.name, shade) for shade in (SHADES[0], *SHADES))
        return Painting(self._with_unknown(1 + steps.clip(0, len(SHADES) - 1)), conditions)

    def describe(self, node: int) -> str:
        """Such as "mass 791"."""
        text = f"{self.trait.name} {self.trait.text(self.at_nodes[node])}"
        if not self.tree.is_tip[node]:
            return f"{text}, estimated"
        return text if self.tree.labels[node] in self.trait.values else f"{self.trait.name} unknown"

    @property
    def _shown(self) -> np.ndarray:
        return np.where(self.tree.is_tip, self.at_nodes, self.on_branches)

    def _with_unknown(self, conditions: np.ndarray) -> np.ndarray:
        branches = conditions.astype(np.int64)
        branches[self.tree.tips[np.isnan(self.at_tips)]] = UNKNOWN
        return branches
