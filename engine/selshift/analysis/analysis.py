"""A data set with everything that has been found or noted about it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from selshift.analysis.numbering import Reference
from selshift.analysis.rivals.comparison import Comparison
from selshift.data.dataset import Dataset
from selshift.detectors.interface import DEFAULT_FDR, MethodResult
from selshift.detectors.registry import detector
from selshift.phylogeny.reconciliation import Species
from selshift.runtime.errors import SelShiftError
from selshift.version import __version__


@dataclass(frozen=True, eq=False)
class Run:
    """A method's result, with the data set, seed and release that gave it."""

    result: MethodResult
    dataset: Dataset
    seed: int
    version: str = __version__


@dataclass(frozen=True, eq=False)
class Analysis:
    """What the window shows and an analysis file holds.

    Attributes:
        dataset: The data as they are now, which may have been edited since a run.
        runs: The latest run of each method, by the method's name.
        fdr: The false discovery rate at which sites are called.
        reference: The sequence by which sites are also numbered, if any.
        untrimmed: Each site's column before trimming, or 0 where that is unknown.
        collapsed: The clades that are drawn as wedges, each by its first and last tip.
        notes: The user's notes, by site number from 1.
        unknown_runs: Runs of methods from a later release: not shown, but saved again.
        comparison: The latest comparison with rival trees, if any.
        species: The species tree by which duplications are marked, if any.
    """

    dataset: Dataset
    runs: Mapping[str, Run] = field(default_factory=dict)
    fdr: float = DEFAULT_FDR
    reference: Reference | None = None
    notes: Mapping[int, str] = field(default_factory=dict)
    unknown_runs: Mapping[str, Run] = field(default_factory=dict)
    comparison: Comparison | None = None
    species: Species | None = None
    untrimmed: np.ndarray | None = None
    collapsed: tuple[tuple[str, str], ...] = ()

    def __post_init__(self) -> None:
        check_fdr(self.fdr)

    def __getitem__(self, method: str) -> MethodResult:
        name = detector(method).name
        if name not in self.runs:
            raise SelShiftError(f"{detector(name).title} has not been run in this analysis.")
        return self.runs[name].result

    def with_runs(self, runs: Mapping[str, Run]) -> "Analysis":
        return replace(self, runs={**self.runs, **runs})

    def with_collapsed(self, nodes: Iterable[int]) -> "Analysis":
        tree = self.dataset.tree
        clades = (tree.tip_names[tree.rows(node)] for node in sorted(nodes))
        return replace(self, collapsed=tuple((tips[0], tips[-1]) for tips in clades))

    @property
    def collapsed_nodes(self) -> frozenset[int]:
        """Those of `collapsed` that the tree still has, short of its root."""
        tree = self.dataset.tree
        tips = dict(zip(tree.tip_names, tree.tips.tolist(), strict=True))
        ends = ([tips[a], tips[b]] for a, b in self.collapsed if a in tips and b in tips)
        return frozenset(map(tree.common_ancestor, ends)) - {0}

    def hits(self, method: str) -> np.ndarray:
        """The sites, numbered from 1, that a method calls, strongest first."""
        result = self[method]
        order = np.argsort(-result.columns["score"], kind="stable")
        return order[detector(method).hits(result, self.fdr)[order]] + 1

    def staleness(self, method: str) -> str | None:
        """What has changed since a method ran ("tree" or "painting"), or None."""
        then, now = self.runs[method].dataset, self.dataset
        lengths = np.sort(then.tree.lengths), np.sort(now.tree.lengths)
        if not np.array_equal(*lengths, equal_nan=True):  # Far quicker than sorting by name.
            return "tree"
        before, after = then.tree.in_name_order, now.tree.in_name_order
        if not before.tree.same_as(after.tree):
            return "tree"
        if then.painting.trait or now.painting.trait:
            return None if then.painting.trait == now.painting.trait else "painting"
        painted = then.painting.branches[before.sources], now.painting.branches[after.sources]
        return None if np.array_equal(*painted) else "painting"


def check_fdr(fdr: float) -> None:
    if not 0 < fdr < 1:
        raise SelShiftError(f"The false discovery rate must be between 0 and 1, not {fdr}.")
