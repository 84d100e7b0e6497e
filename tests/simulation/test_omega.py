import numpy as np
import pytest
from scipy.linalg import expm

from selshift.data.genetic_code import genetic_code
from selshift.models.codon import CodonModel
from selshift.runtime.errors import SelShiftError
from selshift.simulation import simulate_omega
from tests.simulation.exact import FORK, FORK_PAINT, fit_p


def test_each_class_follows_its_matrix_exponential_at_the_shared_scale():
    frequencies = np.random.default_rng(1).dirichlet([5] * 61)
    model = CodonModel(genetic_code(), frequencies)
    gene = simulate_omega(
        FORK, FORK_PAINT, [90_000, 30_000], [[0.2, 0.2], [0.2, 5]], kappa=3, model=model
    )
    _, tip, root = gene.alignment.alphabet.codons[gene.alignment.tokens].astype(int)
    shifted = np.isin(np.arange(1, 120_001), gene.true_shifts)
    assert shifted.sum() == 30_000

    slow, fast = matrices = model.matrices(3, np.array([0.2, 5]))
    rates = -np.diagonal(matrices, axis1=1, axis2=2) @ frequencies
    stem = expm(0.1 * slow / rates[0])
    for sites, matrix in (~shifted, slow), (shifted, fast):
        joint = frequencies[:, None] * (stem @ expm(0.4 * matrix / (rates @ [0.75, 0.25])))
        assert fit_p((root * 61 + tip)[sites], joint) > 0.001


def test_an_omega_of_zero_never_changes_the_protein():
    gene = simulate_omega(FORK, FORK_PAINT, 500, 0)
    assert gene.true_shifts == ()
    assert np.ptp(gene.alignment.tokens, axis=0).any()
    assert not np.ptp(gene.alignment.translated().tokens, axis=0).any()


@pytest.mark.parametrize(
    ("sites", "omegas", "cause"),
    [([0.9, 0.1], [1, 2], "whole number"), ([5, 5], [1], "one ω"), ([5], [-1], "Every ω")],
)
def test_impossible_classes_are_refused(sites, omegas, cause):
    with pytest.raises(SelShiftError, match=cause):
        simulate_omega(FORK, FORK_PAINT, sites, omegas)
