"""Fit the parameters that a gene's sites share."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from selshift.detectors.profile_bayes.design import Design, spread
from selshift.detectors.profile_bayes.histories import Histories, map_sites
from selshift.detectors.profile_bayes.hypotheses import Evidence
from selshift.detectors.profile_bayes.learning import can_learn, dealt, learn_profiles
from selshift.detectors.profile_bayes.mixtures import fitted_weights
from selshift.detectors.profile_bayes.model import GeneModel
from selshift.detectors.profile_bayes.neutral import Neutral
from selshift.detectors.profile_bayes.prior_fit import fit_prior
from selshift.detectors.profile_bayes.protein import fit_to_proteins
from selshift.runtime.job import Job

_PILOT_SITES, _SITES_PER_PILOT_SITE = 256, 16
# The share of the pilot that each round maps. The first ones need only find the neighbourhood.
_PILOT_ROUNDS = (0.25, 0.25, 1, 1, 1, 1)
# Standard errors. EM leaves a fraction of its last move undone, and a larger one for proteins.
_SETTLED, _SETTLED_IF_PROTEIN = 2.0, 1.0
_PRIOR_SITES = 1024
# Imagined sites, which hold the estimates of a short gene near sensible values.
_IMAGINED_NULL = np.array([16, 1.5, 0.5])
_IMAGINED_SHIFTS = np.array([0.8, 0.8, 0.3, 0.1])


@dataclass(frozen=True, eq=False)
class Fit:
    """A model, and what it makes of the sites that it was fitted to."""

    model: GeneModel
    histories: Histories
    evidence: Evidence

    @cached_property
    def log_bayes_factors(self) -> np.ndarray:
        return self.model.log_bayes_factors(self.evidence)

    @cached_property
    def posteriors(self) -> np.ndarray:
        """Each site's probability of a shift."""
        share = self.model.shifted_share
        return np.exp(-np.logaddexp(0, np.log((1 - share) / share) - self.log_bayes_factors))


def fit_gene(design: Design, tokens: np.ndarray, job: Job) -> Fit:
    """`tokens` is (tip, site), and each site has at least one residue."""
    neutral, histories = _fit_neutral(design, tokens, job.part(0, 0.5))
    return fit_selection(design, neutral, histories, job.part(0.5, 1))


def fit_selection(design: Design, neutral: Neutral, histories: Histories, job: Job) -> Fit:
    sample = histories.at(spread(histories.num_sites, _PRIOR_SITES))
    prior = fit_prior(design, neutral, sample, job.part(0, 0.2))
    imagined = np.r_[_IMAGINED_NULL, _IMAGINED_SHIFTS]
    model = GeneModel(design, neutral, prior, imagined / imagined.sum())

    if can_learn(design, histories.num_sites):
        learned = learn_profiles(design, neutral, prior, histories, job.part(0.2, 0.6))
        sample = histories.at(dealt(histories.num_sites, _PRIOR_SITES))
        gaussian = model.weigh(sample, job.part(0.6, 0.6)).null
        model = replace(model, learned=learned.with_share(design, sample, gaussian))

    evidence = model.weigh(histories, job.part(0.6, 1))
    weights = fitted_weights(np.c_[evidence.null, evidence.shift], imagined)
    return Fit(replace(model, kind_weights=weights), histories, evidence)


def _fit_neutral(design: Design, tokens: np.ndarray, job: Job) -> tuple[Neutral, Histories]:
    """EM on a sample of the sites, and one last round on them all."""
    num_sites = tokens.shape[1]
    size = max(_PILOT_SITES, num_sites // _SITES_PER_PILOT_SITE)
    rate = _first_rate(design, tokens[:, spread(num_sites, size)])
    neutral = Neutral.guess(design.code, design.num_conditions, rate)
    share = 2 * size / (2 * size + num_sites)
    for index, fraction in enumerate(_PILOT_ROUNDS):
        part = job.part(share * (1 - 0.6**index), share * (1 - 0.6 ** (index + 1)))
        pilot = tokens[:, spread(num_sites, int(fraction * size))]
        before, (neutral, _) = neutral, _improved(design, neutral, pilot, part, once=True)
        moves = abs(neutral.parameters - before.parameters) / neutral.errors
        if fraction == 1 and moves.max() < (_SETTLED if design.is_codon else _SETTLED_IF_PROTEIN):
            break
    return _improved(design, neutral, tokens, job.part(share, 1), once=False)


def _improved(
    design: Design, neutral: Neutral, tokens: np.ndarray, job: Job, *, once: bool
) -> tuple[Neutral, Histories]:
    histories, counts = map_sites(design, neutral, tokens, job, once=once)
    if not design.is_codon:
        return fit_to_proteins(design, neutral, histories, counts, job.part(1, 1)), histories
    changes = design.code.changes
    times = histories.times.sum(axis=0, dtype=float)[:, changes.source]
    return neutral.fitted(counts, times * changes.synonymous), histories


def _first_rate(design: Design, tokens: np.ndarray) -> float:
    """Mutations per base and unit of length, roughly, from how many states the sites show."""
    alphabet = design.alphabet
    states = (alphabet.codons if design.is_codon else alphabet.residues)[tokens]
    ordered = np.sort(states, axis=0)
    changes = ((ordered[1:] != ordered[:-1]) & (ordered[:-1] >= 0)).sum() + 1
    return changes / tokens.shape[1] / design.tree.total_length * (1 if design.is_codon else 2)
