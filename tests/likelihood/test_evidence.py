import numpy as np
import pytest
from scipy.special import logsumexp

from selshift.data.genetic_code import genetic_code
from selshift.detectors.profile_bayes.mixtures import shares
from selshift.likelihood.evidence import LEFT_OUT, Gaussian, Tallies, residue_pairs
from selshift.models.mutation_selection import fixation_factor

CODE = genetic_code()
PAIRS = residue_pairs(CODE)
GBGC = np.array([0.0, 3.0])
ROOT_WEIGHTS = np.log(np.bincount(CODE.amino_acids) / 61)


def random_histories(rng, num_sites, length):
    """Counts, expectations and roots of sites that have held three residues."""
    held = np.array([rng.permutation(20)[:3] for _ in range(num_sites)])
    leaves = (PAIRS.ends[:, 0] == held[:, :, None]).any(axis=1)
    stays = leaves & (PAIRS.ends[:, 1] == held[:, :, None]).any(axis=1)
    expected = leaves[:, None] * rng.uniform(0.1, 1, (num_sites, 2, len(PAIRS.ends))) * length
    return rng.poisson(expected * stays[:, None]) * 1.0, expected, np.eye(20)[held[:, 0]]


def plain_log_likelihood(points, vectors, pps, counts, expected, root):
    """Of one site, at each row of parameters."""
    total = np.zeros(len(points))
    for condition in np.flatnonzero(vectors != LEFT_OUT):
        fitness = points[:, 20 * vectors[condition] :][:, :20]
        gains = fitness[:, PAIRS.ends[:, 1]] - fitness[:, PAIRS.ends[:, 0]]
        factors = fixation_factor(gains + GBGC[condition] * PAIRS.gc_gains + pps)
        factors *= np.exp(points[:, -1:])
        total += np.log(factors) @ counts[condition] - factors @ expected[condition]
        if condition == 0:
            heights = fitness + ROOT_WEIGHTS
            total += heights @ root - logsumexp(heights, axis=1)
    return total


def prior_for(vectors, scale):
    deviations = np.r_[np.full(20 * (max(vectors) + 1), scale), 0.3]
    return deviations, Gaussian.of(np.zeros(len(deviations)), np.diag(deviations**2))


@pytest.mark.parametrize(
    ("vectors", "pps"), [((0, 0), 0), ((0, 0), 2), ((LEFT_OUT, 0), 0), ((0, 1), 0)]
)
def test_evidence_agrees_with_an_average_over_the_prior(vectors, pps):
    rng, vectors = np.random.default_rng(1), np.array(vectors)
    histories = random_histories(rng, 3, 0.05)
    deviations, prior = prior_for(vectors, 1.5)
    found = Tallies(CODE, *histories, ROOT_WEIGHTS, 0, GBGC).evidence(vectors, [prior], pps)
    points = rng.normal(size=(8000, len(deviations))) * deviations
    for site, history in enumerate(zip(*histories, strict=True)):
        plain = logsumexp(plain_log_likelihood(points, vectors, pps, *history)) - np.log(8000)
        assert found.log_evidence[site, 0] == pytest.approx(plain, abs=0.5)


@pytest.mark.parametrize("length", [0.1, 30])
def test_the_mode_is_a_maximum(length):
    rng, vectors = np.random.default_rng(2), np.array([0, 1])
    histories = random_histories(rng, 10, length)
    deviations, prior = prior_for(vectors, 4)
    modes = Tallies(CODE, *histories, ROOT_WEIGHTS, 0, GBGC).posterior(vectors, prior).modes
    steps = np.vstack([np.zeros(41), np.eye(41) * 0.2, np.eye(41) * -0.2])
    for mode, *history in zip(modes, *histories, strict=True):
        points = mode + steps
        density = plain_log_likelihood(points, vectors, 0, *history)
        density -= ((points / deviations) ** 2).sum(axis=1) / 2
        assert density.max() < density[0] + 0.01


def test_weighted_draws_are_a_sample_of_the_posterior():
    rng, vectors = np.random.default_rng(3), np.array([0, 0])
    histories = random_histories(rng, 1, 0.1)
    deviations, prior = prior_for(vectors, 1.5)
    posterior = Tallies(CODE, *histories, ROOT_WEIGHTS, 0, GBGC).posterior(
        vectors, prior, normals=rng.normal(size=(3000, 21)), weighted=True
    )
    points = rng.normal(size=(30000, 21)) * deviations
    plain = shares(plain_log_likelihood(points, vectors, 0, *(h[0] for h in histories))) @ points
    found = shares(posterior.log_weights[0]) @ posterior.draws[0]
    np.testing.assert_allclose(found, plain, atol=0.2)
