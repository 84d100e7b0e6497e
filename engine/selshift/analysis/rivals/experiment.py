"""The simulations of Diekmann and Pereira-Leal (2015): what a wrong tree costs BEB."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from selshift.analysis.branch_lengths import fit_branch_lengths
from selshift.analysis.inputs.named_tips import find_tips
from selshift.data.dataset import Dataset
from selshift.data.painting import Painting
from selshift.data.tree import Tree, TreeEdit
from selshift.data.tree_edits import prune
from selshift.detectors.branch_site.detector import CALL_LEVELS
from selshift.detectors.branch_site.fitting import Gene
from selshift.detectors.branch_site.neighbour import moved
from selshift.likelihood.gene_fit import Fit, GeneFitter
from selshift.likelihood.patterns import Patterns
from selshift.models.branch_site import model_a
from selshift.models.codon import CodonModel
from selshift.phylogeny.clades import ABSENT, without_branch
from selshift.phylogeny.foreground import conflicting_lengths, foreground_age, foreground_length
from selshift.phylogeny.rearrangements import spr
from selshift.phylogeny.splits import splits
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift.simulation.omega import simulate_omega, site_classes

TAXA, STEPS, KAPPA = 32, 6, 2.1
CLASS_SIZES = np.array([53, 53, *[52] * 8])
BACKGROUND_X = (1, 1, 0.8, 0.8, 0.5, 0.5, 0.2, 0.2, 0, 0)
SCHEMES = {
    "W": (0.5, 1, 4, 0.8, 4, 0.5, 4, 0.2, 0.8, 0.5),
    "V": (1, 0.7, 4, 0.8, 2, 0.5, 0.3, 0.2, 0.1, 0),
}
FOREGROUNDS = tuple(combinations(range(STEPS + 1), 2))
WRONG_TREES = 30
DEPTH = 1.0
_TOLERANCE = 0.02
_STREAM = 9201


class Trial(NamedTuple):
    """One fit. `tree` is 0 for the true tree, and `first` and `last` count branches from 1."""

    scheme: str
    first: int
    last: int
    replicate: int
    tree: int
    length: float
    age: float
    cbl: float
    lnl: float
    sensitivity: tuple[float, ...]
    specificity: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Design:
    """The true tree, the branches from its root to one tip, and the wrong trees."""

    tree: Tree
    path: np.ndarray
    wrong: tuple[TreeEdit, ...]

    @classmethod
    def of(cls, tree: Tree, tip: str, job: Job) -> "Design":
        """Reduce a larger tree to the paper's shape, with the tip at `DEPTH` from the root."""
        tip = tree.labels[find_tips(tree, [tip])[0]]
        if not (np.isfinite(tree.lengths).all() and (tree.lengths >= 0).all()):
            raise SelShiftError("The experiment needs a tree with branch lengths.")
        if tree.num_children[0] == 2:
            tree = without_branch(tree, int(_path(tree, tip)[0])).tree
        tree = prune(tree, _sample(tree, tip)).tree
        path = _path(tree, tip)
        if not tree.depths[path[-1]] > 0:
            raise SelShiftError(f"The branches from the root to {tip} have no length.")
        tree = tree.with_lengths(tree.lengths * DEPTH / tree.depths[path[-1]])
        return cls(tree, path, _wrong_trees(tree, path, job.random(_STREAM)))

    def trials(self, replicates: Mapping[str, int], wrong_trees: int, job: Job) -> list[Trial]:
        """The foregrounds take turns at the wrong trees, and keep theirs in every replicate.

        Args:
            replicates: For each of `SCHEMES`.
        """
        genes = [
            (scheme, number, replicate)
            for scheme in SCHEMES
            for number in range(len(FOREGROUNDS))
            for replicate in range(1, replicates[scheme] + 1)
        ]
        found = job.map(lambda gene: self.gene_trials(*gene, wrong_trees, job.inner()), genes)
        return [trial for trials in found for trial in trials]

    def gene_trials(
        self, scheme: str, number: int, replicate: int, wrong_trees: int, job: Job
    ) -> list[Trial]:
        tree, (start, stop) = self.tree, FOREGROUNDS[number]
        painting = Painting.blank(tree).painted(self.path[start:stop], 1)
        seed = int(job.random(_STREAM, ord(scheme), number, replicate).integers(2**31))
        gene, selected = _simulated(tree, painting, SCHEMES[scheme], replace(job, seed=seed))
        length = foreground_length(tree, painting)
        age = foreground_age(tree, painting, int(self.path[-1]))
        chosen = (number * wrong_trees + np.arange(wrong_trees)) % WRONG_TREES + 1
        edits = [TreeEdit(tree, np.arange(tree.num_nodes)), *self.wrong]
        trials, near = [], None
        for index in 0, *chosen.tolist():
            edit = edits[index]
            stand_ins = np.full(tree.num_nodes, ABSENT)
            stand_ins[edit.sources] = np.arange(edit.tree.num_nodes)
            conflict = np.abs(conflicting_lengths(tree, painting, edit.tree, stand_ins)).sum()
            fitted = fit_branch_lengths(gene.edited(edit), job=job)
            fit, beb = _model_a(fitted, near, job)
            near = near or (fit, fitted.tree)
            called = [beb > level for level in CALL_LEVELS]
            trials.append(
                Trial(
                    scheme, start + 1, stop, replicate, index, length, age, float(conflict),
                    fit.lnl,
                    tuple(float(calls[selected].mean()) for calls in called),
                    tuple(float(1 - calls[~selected].mean()) for calls in called),
                )
            )  # fmt: skip
        return trials


def _model_a(dataset: Dataset, near: tuple[Fit, Tree] | None, job: Job) -> tuple[Fit, np.ndarray]:
    """The fit and BEB. As in the paper, there is one start, and no test comes before the sites."""
    tree, foreground = dataset.tree, dataset.painting.branches > 0
    codons = CodonModel.observed(dataset.alignment, "F3x4")
    gene = Gene(tree, codons, Patterns.of(dataset.alignment, "codon"), proportional=False)
    model = model_a(codons, foreground)
    fitter = GeneFitter(tree, gene.patterns, model.assignment, job)
    values, lengths = model.start, 3 * tree.lengths
    if near:
        values, lengths = near[0].values, moved(*near, tree).lengths
    fit = fitter.fit(model, values, lengths, job, tolerance=_TOLERANCE)
    return fit, gene.selected_sites(foreground, fit, job)[1]


def _simulated(
    tree: Tree, painting: Painting, scheme: tuple[float, ...], job: Job
) -> tuple[Dataset, np.ndarray]:
    """A gene, and which of its sites have ω above 1 on the foreground."""
    omegas = np.c_[BACKGROUND_X, scheme]
    gene = simulate_omega(tree, painting, CLASS_SIZES, omegas, kappa=KAPPA, job=job)
    return gene, omegas[site_classes(CLASS_SIZES, job), 1] > 1


def _path(tree: Tree, tip: str) -> np.ndarray:
    node, nodes = tree.tips[tree.tip_names.index(tip)], np.arange(tree.num_nodes)
    return np.flatnonzero((nodes <= node) & (tree.clade_ends > node))[1:]


def _sample(tree: Tree, tip: str) -> np.ndarray:
    """The most diverse tips of the basal clades and of the largest ones along the tip's path."""
    path = _path(tree, tip)
    sides = [[n for n in tree.children(int(tree.parents[step])) if n != step] for step in path]
    largest = sorted(sides[1:], key=lambda nodes: -tree.clade_sizes[nodes].sum())[: STEPS - 1]
    clades = [int(path[-1]), *(node for nodes in (sides[0], *largest) for node in nodes)]
    offered = np.zeros(tree.num_nodes, bool)
    for clade in clades:
        offered[tree.clade(clade)] = tree.is_tip[tree.clade(clade)]
    if len(path) < STEPS or offered.sum() < TAXA or len(clades) > TAXA:
        raise SelShiftError(
            f"The experiment needs {STEPS} branches or more from the root to {tip}, and {TAXA} "
            f"tips in the clades that leave them. This tree has {len(path)} and {offered.sum()}."
        )
    kept = np.zeros(tree.num_nodes, np.int64)
    for count in range(TAXA):
        added = tree.sum_above(np.where(tree.sum_below(kept) > 0, 0, tree.lengths))
        gains = np.where(offered & (kept == 0), added, -1)
        among = tree.clade(clades[count] if count < len(clades) else 0)
        kept[among.start + gains[among].argmax()] = 1
    return kept[tree.tips] > 0


def _wrong_trees(tree: Tree, path: np.ndarray, rng: np.random.Generator) -> tuple[TreeEdit, ...]:
    """By turns, two tips swap places or one is reattached. The path itself stays as it is."""
    movable = np.setdiff1d(tree.tips, path)
    loose = movable[~np.isin(tree.parents[movable], np.r_[0, path])]
    targets = np.setdiff1d(np.arange(1, tree.num_nodes), path)
    found: dict[frozenset[int], TreeEdit] = {}
    while len(found) < WRONG_TREES:
        if len(found) % 2 and len(loose):
            tip = int(rng.choice(loose))
            edit = spr(tree, tip, int(rng.choice(targets[targets != tip])))
        else:
            sources, pair = np.arange(tree.num_nodes), rng.choice(movable, 2, replace=False)
            sources[pair] = pair[::-1]
            edit = TreeEdit(replace(tree, labels=tuple(tree.labels[n] for n in sources)), sources)
        if splits(edit.tree) != splits(tree):
            found.setdefault(splits(edit.tree), edit)
    return tuple(found.values())
