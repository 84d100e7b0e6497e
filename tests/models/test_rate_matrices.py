import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selshift.data.alignment import Alignment
from selshift.models.codon import CODON_FREQUENCIES, CodonModel
from selshift.models.gamma import gamma_rates
from selshift.models.nucleotide import gtr_matrix
from selshift.models.reversible import mean_rate


def assert_reversible(matrix, frequencies):
    flow = frequencies[:, None] * matrix
    np.testing.assert_allclose(flow, flow.T, atol=1e-14)
    np.testing.assert_allclose(matrix.sum(axis=1), 0, atol=1e-12)


def test_gtr_is_reversible_at_unit_rate():
    frequencies = np.array([0.1, 0.2, 0.3, 0.4])
    matrix = gtr_matrix([1, 2, 3, 4, 5, 6], frequencies)
    assert_reversible(matrix, frequencies)
    assert mean_rate(matrix, frequencies) == pytest.approx(1)
    assert matrix[1, 3] / matrix[0, 3] == pytest.approx(5 / 3)


@given(st.integers(0, 99), st.sampled_from(CODON_FREQUENCIES), st.sampled_from([1, 2]))
def test_codon_matrices_are_reversible(seed, kind, code):
    states = np.random.default_rng(seed).integers(60, size=(2, 9))
    model = CodonModel.observed(Alignment.from_codons("ab", states, code), kind)
    (matrix,) = model.matrices(2.5, [0.3])
    assert_reversible(matrix, model.frequencies)
    assert mean_rate(matrix, model.frequencies) == pytest.approx(model.mean_rate(2.5, 0.3))


def test_kappa_and_omega_scale_their_own_changes():
    model = CodonModel.observed(Alignment.from_strings({"a": "AAA"}, "codon"), "equal")
    index = model.code.codons.index
    rates = model.matrices(3, 0.5)[index("CTT")] * 61
    targets = ["CTA", "CTC", "ATT", "TTT", "AAT"]
    np.testing.assert_allclose(rates[[index(codon) for codon in targets]], [1, 3, 0.5, 1.5, 0])


def test_frequencies_share_out_ambiguity_and_ignore_gaps_and_stops():
    alignment = Alignment.from_strings({"a": "AAAAAAAAGAARAAC---A-ATAA"}, "codon")
    for kind in "F3x4", "F61":
        shares = CodonModel.observed(alignment, kind).frequencies[:3]
        np.testing.assert_allclose(shares, [8 / 15, 3 / 15, 4 / 15], atol=1e-6)


def test_gamma_rates_are_those_of_yang_1994():
    np.testing.assert_allclose(gamma_rates(0.5), [0.0334, 0.2519, 0.8203, 2.8944], atol=1e-4)
