import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import expm_multiply

from selshift.data.genetic_code import genetic_code
from selshift.models.mutation_selection import cpg_factors
from selshift.runtime.job import Job
from selshift.simulation import Scenario
from selshift.simulation.cpg import evolve_with_cpg
from selshift.simulation.truth import Truth
from tests.simulation.exact import FORK, FORK_PAINT, fit_p

CODE = genetic_code()


def flat_truth(num_sites, **scenario):
    rng = np.random.default_rng(3)
    return Truth.draw(Scenario(**scenario), CODE, np.full((1, 20), 0.05), num_sites, 0, 2, rng)


def two_codon_matrix(rates, strength):
    """The chain on all pairs of codons, with CpG found in the six letters themselves."""
    matrix = sparse.dok_array((61**2, 61**2))
    for source, target, rate in zip(CODE.changes.source, CODE.changes.target, rates, strict=True):
        for other in range(61):
            for old, new in ((source, other), (target, other)), ((other, source), (other, target)):
                before, after = (CODE.codons[i] + CODE.codons[j] for i, j in (old, new))
                fast = any(
                    before[i : i + 2] == "CG" and after[i : i + 2] in ("TG", "CA") for i in range(5)
                )
                matrix[old[0] * 61 + old[1], new[0] * 61 + new[1]] = rate * strength**fast
    return matrix.tocsr() - sparse.diags_array(matrix.sum(axis=1))


def test_two_neighbouring_codons_follow_their_joint_matrix_exponential():
    # Frozen sites of ATA part the pairs, and are in no CpG.
    truth = flat_truth(90_000, cpg=10)
    truth.site_rates[2::3] = 0
    process, regimes = truth.regimes()
    with pytest.MonkeyPatch.context() as patch:
        start = [CODE.codons.index(codon) for codon in ("GAC", "GCG", "ATA")]
        patch.setattr(type(process), "draw_roots", lambda *_: np.tile(start, 30_000))
        tree = FORK.with_lengths(np.array([0, 0, 0.15, 0.15, 0]))
        tips, _ = evolve_with_cpg(tree, FORK_PAINT.branches, truth, np.random.default_rng(1), Job())

    first = np.arange(61**2) == start[0] * 61 + start[1]
    plain, fast = (
        expm_multiply(0.15 * two_codon_matrix(process.rates[regimes[0, 0]], s).T, 1.0 * first)
        for s in (1, 10)
    )
    background, foreground, _ = tips[:, 0::3].astype(int) * 61 + tips[:, 1::3]
    assert fit_p(background, plain) > 0.001
    assert fit_p(foreground, fast) > 0.001
    assert fit_p(foreground, plain) < 1e-9


def test_the_history_gives_the_time_in_each_context():
    truth = flat_truth(10_001, cpg=10, rate_spread=0.5)
    rng = np.random.default_rng(2)
    _, history = evolve_with_cpg(FORK, FORK_PAINT.branches, truth, rng, Job(), history=True)
    assert history.times.min() > -1e-12
    np.testing.assert_allclose(
        history.times.sum(axis=(2, 3)), np.outer(truth.site_rates, [0.4] * 2)
    )

    process, regimes = truth.regimes()
    exposure = history.times[:, 1].sum(axis=0)[:, process.sources] * cpg_factors(CODE, 10)
    expected = exposure.sum(axis=0) * process.rates[regimes[0, 1]]
    z = ((history.counts[:, 1].sum(axis=0) - expected) / np.sqrt(expected))[expected > 10]
    assert abs(z.mean()) < 0.2
    assert z.std() == pytest.approx(1, abs=0.12)
