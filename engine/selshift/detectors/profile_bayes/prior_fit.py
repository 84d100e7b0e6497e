"""Fit the prior to a gene: how strict its sites are, and how their rates vary."""

import numpy as np
from numpy.polynomial import chebyshev

from selshift.detectors.profile_bayes.design import Design, blocks
from selshift.detectors.profile_bayes.histories import Histories
from selshift.detectors.profile_bayes.mixtures import fitted_weights, shares
from selshift.detectors.profile_bayes.neutral import Neutral
from selshift.detectors.profile_bayes.prior import Prior
from selshift.likelihood.evidence import LEFT_OUT
from selshift.runtime.job import Job

# The evidence is computed at a few log rates, and interpolated to many.
_REACH = 4.0
_NODES = chebyshev.chebpts1(8)
_LOG_RATES = np.linspace(-_REACH, _REACH, 81)
_FIXED = 0.02
_MEANS, _DEVIATIONS = (
    grid.ravel() for grid in np.meshgrid(np.linspace(-3.5, 2, 56), np.geomspace(0.1, 1.6, 13))
)
_IMAGINED_SITES = 30
# On a short tree, slow sites and strict sites look alike, and small errors of approximation would
# choose between them. So a rate other than mutation's must gain up to this much at each site.
_DOUBT = 0.06
# No Gaussian has the shape of real profiles, and one scale alone would be too sure of it.
_EVEN_SHARE = 0.15


def fit_prior(design: Design, neutral: Neutral, histories: Histories, job: Job) -> Prior:
    guess = Prior.guess()
    evidence = _evidence_by_rate(design, neutral, histories, job)
    densities = shares(-(((_LOG_RATES - _MEANS[:, None]) / _DEVIATIONS[:, None]) ** 2) / 2)
    beliefs = -(_MEANS**2 + np.log(_DEVIATIONS / guess.rate_deviation) ** 2)
    beliefs -= _DOUBT * len(evidence) * np.tanh((_MEANS**2 + _DEVIATIONS**2) / 2.5)
    weights, best = guess.weights, -1
    for _ in range(6):
        last, best = best, (np.log(weights @ evidence @ densities.T).sum(axis=0) + beliefs).argmax()
        if best == last:
            break
        by_scale = np.log(evidence @ densities[best])
        weights = fitted_weights(by_scale, _IMAGINED_SITES * guess.weights, 30)
    weights += _EVEN_SHARE * (guess.weights - weights)
    return Prior(weights, float(_MEANS[best]), float(_DEVIATIONS[best]))


def _evidence_by_rate(
    design: Design, neutral: Neutral, histories: Histories, job: Job
) -> np.ndarray:
    """As (site, scale, log rate), up to a factor for each site.

    Only the longest conditions count, up to half of the tree, since a shift would pass for speed.
    """
    lengths = np.bincount(design.conditions, design.tree.lengths)
    order = np.argsort(-lengths, kind="stable")
    vectors = np.zeros(design.num_conditions, np.int64)
    vectors[order[lengths[order].cumsum() - lengths[order] > lengths.sum() / 2]] = LEFT_OUT
    priors = [Prior(Prior.guess().weights, _REACH * node, _FIXED).singles for node in _NODES]

    def at_nodes(sites: slice) -> np.ndarray:
        tallies = histories.at(sites).tallies(design, neutral)
        return np.stack([tallies.evidence(vectors, each).log_evidence for each in priors], 2)

    logs = np.concatenate(job.map(at_nodes, blocks(histories.num_sites, design.block_size)))
    known, wanted = (
        chebyshev.chebvander(x, len(_NODES) - 1) for x in (_NODES, _LOG_RATES / _REACH)
    )
    logs = logs @ np.linalg.solve(known.T, wanted.T)
    return shares(logs.reshape(len(logs), -1)).reshape(logs.shape)
