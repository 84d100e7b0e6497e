import numpy as np
import pytest
from scipy.special import expit, logsumexp

from selshift.data.genetic_code import genetic_code
from selshift.models.mutation_selection import log_stationary_frequencies, substitution_rates
from selshift.models.preferences import measured_profiles
from selshift.runtime.job import Job
from selshift.simulation import Scenario, simulate
from selshift.simulation.gillespie import evolve
from selshift.simulation.oracle import Oracle, oracle_q_values
from selshift.simulation.trees import scaled_lengths
from selshift.simulation.truth import Truth
from tests.simulation.exact import FORK, FORK_PAINT

CODE = genetic_code()
PROFILES = measured_profiles()[::10]


def test_the_bayes_factor_is_the_sum_over_all_pairs_of_profiles():
    rng = np.random.default_rng(1)
    truth = Truth.draw(Scenario(gbgc=3, pps=2), CODE, PROFILES[:5], 4, 4, 2, rng)
    _, history = evolve(FORK, FORK_PAINT.branches, *truth.regimes(), rng, history=True)

    def log_likelihood(site, pair, pps):
        fitness = 4 * np.log(PROFILES[list(pair)])
        rates = substitution_rates(CODE, truth.mutation, fitness, [0, 3], pps)
        times = history.times[site][:, CODE.changes.source]
        root = log_stationary_frequencies(CODE, truth.mutation, fitness[0])[history.roots[site]]
        return root + np.sum(history.counts[site] * np.log(rates) - times * rates)

    expected = [
        logsumexp([log_likelihood(site, pair, 0) for pair in np.ndindex(5, 5)], b=1 / 25)
        - logsumexp([log_likelihood(site, (k, k), 2) for k in range(5)], b=1 / 5)
        for site in range(8)
    ]
    np.testing.assert_allclose(Oracle(truth, 0).log_bayes_factors(history), expected)


@pytest.mark.parametrize("scenario", ["shift", "relax", "gbgc+cpg", "pps"])
def test_the_oracles_posteriors_come_true(scenario):
    gene = simulate(
        *scaled_lengths(0.5), 1500, 1500, scenario, profiles=PROFILES, oracle=True, job=Job(1)
    )
    posteriors = expit(gene.oracle)
    for band in np.array_split(np.argsort(posteriors), 4):
        assert gene.shifted[band].mean() == pytest.approx(posteriors[band].mean(), abs=0.05)
    hits = oracle_q_values(gene.oracle, 0.5) <= 0.1
    assert 1 - gene.shifted[hits].mean() == pytest.approx(0.1, abs=0.04)


def test_asking_for_the_oracle_does_not_change_the_gene():
    for scenario in "shift", "cpg":
        plain, judged = (
            simulate(FORK, FORK_PAINT, 20, 5, scenario, oracle=o) for o in (False, True)
        )
        assert np.array_equal(plain.dataset.alignment.tokens, judged.dataset.alignment.tokens)


def test_a_partial_shift_has_no_oracle():
    assert simulate(FORK, FORK_PAINT, 5, 5, Scenario(shift=0.5), oracle=True).oracle is None
