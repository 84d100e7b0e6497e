"""The amino acids that a site's ancestors most likely had."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from selshift.data.dataset import Dataset
from selshift.likelihood.patterns import Patterns
from selshift.models.mixture import Model
from selshift.models.named import named_model
from selshift.runtime.job import Job

if TYPE_CHECKING:
    from selshift.likelihood.gene import GeneLikelihood

_SAMPLED_CELLS = 50_000
_FEWEST_SITES = 10


@dataclass(frozen=True, eq=False)
class AncestralResidues:
    """Marginal reconstruction under LG+G4. Make one with `fit`, and keep it with its tree."""

    dataset: Dataset
    model: Model
    values: np.ndarray
    lengths: np.ndarray
    likelihood: "GeneLikelihood"

    @classmethod
    def fit(cls, dataset: Dataset, job: Job | None = None) -> "AncestralResidues":
        """Fit the gamma shape and the unit of the tree's lengths, on evenly spaced sites."""
        from selshift.likelihood.gene import GeneLikelihood
        from selshift.likelihood.gene_fit import GeneFitter

        job, alignment = job or Job(), dataset.alignment
        wanted = max(_FEWEST_SITES, _SAMPLED_CELLS // alignment.num_sequences)
        sample = alignment.with_sites(slice(None, None, max(1, alignment.num_sites // wanted)))
        model = named_model("LG+G4", alignment)
        patterns = Patterns.of(sample, "amino acid")
        fitter = GeneFitter(dataset.tree, patterns, model.assignment, job)
        lengths = fitter.scaled(dataset.tree.lengths)
        fit = fitter.fit(model, model.start, lengths, job, proportional=True, tolerance=2)
        likelihood = GeneLikelihood(dataset.tree, patterns, model.assignment, job, share=False)
        return cls(dataset, model, fit.values, fit.lengths, likelihood)

    def posteriors(self, sites: Sequence[int] | np.ndarray, job: Job | None = None) -> np.ndarray:
        """For sites numbered from 0, as (site, node, amino acid). A tip has what was observed."""
        patterns = Patterns.of(self.dataset.alignment.with_sites(sites), "amino acid")
        likelihood = self.likelihood.with_patterns(patterns, job or Job())
        states = likelihood.ancestral_states(self.model.build(self.values), self.lengths)
        return states[patterns.of_site]
