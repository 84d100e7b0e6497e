"""Fits on one tree, as starts for another tree of the same sequences."""

from typing import NamedTuple

import numpy as np

from selshift.data.tree import Tree
from selshift.detectors.branch_site.fitting import Fits
from selshift.likelihood.gene_fit import Fit
from selshift.phylogeny.clades import ABSENT, CladeMatch


class Neighbour(NamedTuple):
    """A tree as it was given, and its fits by their foregrounds' names."""

    tree: Tree
    fits: dict[str, Fits]

    def fits_on(self, tree: Tree) -> dict[str, Fits]:
        return {
            name: Fits(*(moved(fit, self.tree, tree) for fit in fits))
            for name, fits in self.fits.items()
        }


def moved(fit: Fit, old: Tree, new: Tree) -> Fit:
    """Stretch each of the new tree's lengths as the fit stretched that clade's in the old one."""
    same, usual = CladeMatch(old, new).in_old, max(old.lengths.mean(), 1e-9)
    overall, damping = fit.lengths.mean() / usual, usual / 100
    stretches = (fit.lengths + damping * overall) / (old.lengths + damping)
    return fit._replace(lengths=new.lengths * np.where(same == ABSENT, overall, stretches[same]))
