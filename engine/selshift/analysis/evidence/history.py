"""The likeliest ancestors and substitutions at one site, found without the painting."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from selshift.analysis.evidence.ancestral_residues import AncestralResidues
from selshift.data.dataset import Dataset
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.data.tree import Tree
from selshift.runtime.job import Job

# The model is fitted once for a tree, however often it is repainted.
_FITS: WeakKeyDictionary[Tree, AncestralResidues] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class History:
    """The likeliest history of a site.

    Attributes:
        residues: Each node's index in `AMINO_ACIDS`; −1 if no tip of its clade has a certain one.
        confidence: The probability of that residue; NaN where there is none.
        substitutions: The branches whose residue differs from the one above.
    """

    tree: Tree
    residues: np.ndarray
    confidence: np.ndarray
    substitutions: np.ndarray

    def letter(self, node: int) -> str:
        """The node's amino acid, or ""."""
        return AMINO_ACIDS[self.residues[node]] if self.residues[node] >= 0 else ""

    def change(self, branch: int) -> str:
        """A substitution's label, such as A→S."""
        return f"{self.letter(self.tree.parents[branch])}→{self.letter(branch)}"


def reconstruct(dataset: Dataset, site: int, job: Job | None = None) -> History:
    tree, alignment = dataset.tree, dataset.alignment
    observed = alignment.alphabet.residues[alignment.cells(sites=site - 1)]
    certain_before = np.r_[0, np.cumsum(observed >= 0)][tree.tips_before]
    known = certain_before[tree.clade_ends] > certain_before[:-1]
    posteriors = _fit(dataset, job).posteriors([site - 1], job)[0]
    residues = np.where(known, posteriors.argmax(axis=1), -1)
    changed = np.flatnonzero((known & (residues != residues[tree.parents]))[1:]) + 1
    return History(tree, residues, np.where(known, posteriors.max(axis=1), np.nan), changed)


def _fit(dataset: Dataset, job: Job | None) -> AncestralResidues:
    fit = _FITS.get(dataset.tree)
    if fit is None or fit.dataset.alignment is not dataset.alignment:
        # The fit gets a copy of the tree, or it would keep its own key alive.
        fit = _FITS[dataset.tree] = AncestralResidues.fit(
            replace(dataset, tree=replace(dataset.tree)), job
        )
    return fit
