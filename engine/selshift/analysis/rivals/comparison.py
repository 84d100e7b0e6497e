"""The results of the same methods on several trees."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from selshift.data.dataset import Dataset, Source
from selshift.data.notice import Notice
from selshift.data.painting import Painting
from selshift.data.tree import Tree
from selshift.detectors.interface import MethodResult
from selshift.detectors.registry import DETECTORS, detector
from selshift.runtime.errors import SelShiftError
from selshift.version import __version__


@dataclass(frozen=True, eq=False)
class ComparedTree:
    """A tree with fitted lengths and carried paint, measured against the first of a comparison.

    Attributes:
        origin: `own`, `file`, `inferred`, `rearranged`, `moved` or `reconciled`.
        lnl: Under the comparison's model.
        sh_p: The p-value of the SH test among all the trees.
        distance: The Robinson–Foulds distance.
        conflicts: For each tip of the first tree, the foreground length that it gains here.
        lacking: How many painted clades it lacks. Its notices say what was painted instead.
        events: The duplications and losses that it needs, if there was a species tree.
        results: By method, without profiles.
    """

    name: str
    origin: str
    tree: Tree
    painting: Painting
    lnl: float
    sh_p: float
    distance: int
    conflicts: np.ndarray
    lacking: int
    events: tuple[int, int] | None
    results: Mapping[str, MethodResult]
    notices: tuple[Notice, ...] = ()

    @property
    def cbl(self) -> float:
        """The conflicting branch length, over all the sequences."""
        return float(np.abs(self.conflicts).sum())


@dataclass(frozen=True, eq=False)
class Comparison:
    """The user's own tree, and then its rivals.

    Attributes:
        model: That of the branch lengths and likelihoods.
        notices: Which trees were dropped or refused.
        sources: The rivals' files.
    """

    trees: tuple[ComparedTree, ...]
    model: str
    seed: int
    notices: tuple[Notice, ...] = ()
    sources: tuple[Source, ...] = ()
    version: str = __version__

    @property
    def methods(self) -> list[str]:
        """Those that this release knows, in the order of offer."""
        return [name for name in DETECTORS if name in self.trees[0].results]

    def hits(self, method: str, fdr: float) -> np.ndarray:
        """Whether each tree calls each site, as (tree, site)."""
        found = detector(method)
        if found.name not in self.methods:
            raise SelShiftError(f"{found.title} was not run on the rival trees.")
        return np.array([found.hits(each.results[found.name], fdr) for each in self.trees])

    def found_by(self, method: str, fdr: float) -> np.ndarray:
        """For each site: `all`, `some`, `one` or `none` of the trees."""
        counts = self.hits(method, fdr).sum(axis=0)
        cases = [counts == len(self.trees), counts > 1, counts == 1]
        return np.select(cases, ["all", "some", "one"], "none")

    def belongs_to(self, dataset: Dataset) -> bool:
        """Whether the data set still has the topology, root and paint that were compared."""
        own = self.trees[0]
        then, now = own.tree.in_name_order, dataset.tree.in_name_order
        painted = own.painting.branches[then.sources], dataset.painting.branches[now.sources]
        return (
            then.tree.tip_names == now.tree.tip_names
            and np.array_equal(then.tree.parents, now.tree.parents)
            and own.painting.trait == dataset.painting.trait
            and (own.painting.trait is not None or np.array_equal(*painted))
        )
