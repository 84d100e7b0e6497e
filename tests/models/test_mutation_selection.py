import math

import numpy as np
import pytest
import pyvolve
from hypothesis import given
from hypothesis import strategies as st

from selshift.data.genetic_code import NUCLEOTIDES, genetic_code
from selshift.models.mutation_selection import (
    Mutation,
    cpg_factors,
    fixation_factor,
    leaving_rates,
    log_stationary_frequencies,
    substitution_rates,
)

seeds, codes = st.integers(0, 10**6), st.sampled_from([1, 2, 6]).map(genetic_code)


def plain_rate(code, mutation, fitness, gbgc, pps, source, target):
    ((old, new),) = (
        p for p in zip(code.codons[source], code.codons[target], strict=True) if p[0] != p[1]
    )
    before, after = code.amino_acids[[source, target]]
    gain = gbgc * ((new in "GC") - (old in "GC"))
    if before != after:
        gain += fitness[after] - fitness[before] + pps
    fixation = gain / (1 - math.exp(-gain)) if gain else 1
    return mutation.rates[NUCLEOTIDES.index(old), NUCLEOTIDES.index(new)] * fixation


@given(seeds, codes, st.sampled_from([0, -3, 10]), st.sampled_from([0, 2]))
def test_rates_follow_the_formula(seed, code, gbgc, pps):
    rng = np.random.default_rng(seed)
    mutation, fitness = Mutation.random(rng), rng.normal(0, 5, 20)
    pairs = zip(code.changes.source, code.changes.target, strict=True)
    expected = [plain_rate(code, mutation, fitness, gbgc, pps, *pair) for pair in pairs]
    rates = substitution_rates(code, mutation, fitness, gbgc, pps)
    np.testing.assert_allclose(rates, expected, rtol=1e-8)
    np.testing.assert_allclose(leaving_rates(code, rates), np.bincount(code.changes.source, rates))


@given(seeds, codes)
def test_flow_into_each_codon_equals_flow_out_at_equilibrium(seed, code):
    rng = np.random.default_rng(seed)
    mutation, fitness, gbgc = Mutation.random(rng), rng.normal(0, 5, (2, 20)), [0, 4]
    frequencies = np.exp(log_stationary_frequencies(code, mutation, fitness, gbgc))
    np.testing.assert_allclose(frequencies.sum(axis=1), 1)
    source, target = code.changes.source, code.changes.target
    for flow in frequencies[:, source] * substitution_rates(code, mutation, fitness, gbgc):
        np.testing.assert_allclose(np.bincount(source, flow), np.bincount(target, flow))


def test_rates_are_proportional_to_pyvolves():
    rng, code = np.random.default_rng(1), genetic_code()
    mutation, fitness = Mutation.random(rng), rng.normal(0, 1, 20)
    pairs = ((i, j) for i, j in np.ndindex(4, 4) if i != j)
    mu = {NUCLEOTIDES[i] + NUCLEOTIDES[j]: mutation.rates[i, j] for i, j in pairs}
    theirs = pyvolve.Model("MutSel", {"fitness": fitness, "mu": mu}).matrix
    ratios = theirs[code.changes.source, code.changes.target] / substitution_rates(
        code, mutation, fitness
    )
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-6)


def test_a_base_mutates_once_per_unit_of_length():
    mutation = Mutation.gtr([1, 4, 1, 1, 4, 1], [1, 2, 3, 4])
    assert mutation.frequencies @ mutation.rates.sum(axis=1) == pytest.approx(1)
    assert mutation.rates[0, 2] / mutation.rates[0, 1] == pytest.approx(4 * 3 / 2)


def test_fixation_is_accurate_near_zero_and_finite_far_from_it():
    factors = fixation_factor([0, 1e-14, 2000, -2000])
    np.testing.assert_allclose(factors, [1, 1, 2000, 0], atol=1e-12)
    assert factors.min() > 0


@pytest.mark.parametrize(("context", "frame"), list(enumerate(["T{}T", "C{}T", "T{}G", "C{}G"])))
def test_only_deaminations_of_cpg_are_faster(context, frame):
    code = genetic_code()
    expected = []
    for pair in zip(code.changes.source, code.changes.target, strict=True):
        old, new = (frame.format(code.codons[codon]) for codon in pair)
        fast = any(old[i : i + 2] == "CG" and new[i : i + 2] in ("TG", "CA") for i in range(4))
        expected.append(10 if fast else 1)
    assert cpg_factors(code, 10)[context].tolist() == expected
