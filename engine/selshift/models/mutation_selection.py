"""The mutation-selection codon model of Halpern and Bruno (1998), with gBGC and PPS.

A change of one base happens at its mutation rate times S / (1 − e^−S), where S is the gain in
scaled fitness. Arrays over changes follow `GeneticCode.changes`. Any leading axes of `fitness`
are kept, and `gbgc` and `pps` broadcast against them.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from selshift.data.genetic_code import GeneticCode
from selshift.models.nucleotide import gtr_matrix

_IS_GC = np.array([0, 1, 1, 0])


class Mutation(NamedTuple):
    """Rates from base to base, with a zero diagonal, and the base frequencies that they keep."""

    rates: np.ndarray
    frequencies: np.ndarray

    @classmethod
    def gtr(cls, exchangeabilities: ArrayLike, frequencies: ArrayLike) -> "Mutation":
        """From AC, AG, AT, CG, CT and GT, scaled to one mutation per base per unit of length."""
        frequencies = np.asarray(frequencies) / np.sum(frequencies)
        matrix = gtr_matrix(np.asarray(exchangeabilities), frequencies)
        return cls(np.maximum(matrix, 0), frequencies)

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Mutation":
        """Drawn as by Duchemin et al. (2023)."""
        return cls.gtr(rng.gamma(1, 1, 6), rng.dirichlet([10] * 4))

    def of_changes(self, code: GeneticCode) -> np.ndarray:
        return self.rates[code.changes.source_base, code.changes.target_base]


def fixation_factor(selection: ArrayLike) -> np.ndarray:
    """S / (1 − e^−S): the chance of fixation, relative to that of a neutral mutation."""
    loss = -np.asarray(selection, float)
    return np.divide(loss, np.expm1(np.minimum(loss, 600)), out=np.ones_like(loss), where=loss != 0)


def gc_gains(code: GeneticCode) -> np.ndarray:
    """For each change: 1 from A or T to G or C, −1 for the reverse, and otherwise 0."""
    return _IS_GC[code.changes.target_base] - _IS_GC[code.changes.source_base]


def substitution_rates(
    code: GeneticCode,
    mutation: Mutation,
    fitness: np.ndarray,
    gbgc: ArrayLike = 0.0,
    pps: ArrayLike = 0.0,
) -> np.ndarray:
    """The rate of every change, as (…, change).

    Args:
        fitness: The scaled fitness of each amino acid, as (…, amino acid).
        gbgc: B, the advantage of G and C over A and T under biased gene conversion.
        pps: The advantage of any new amino acid under persistent positive selection.
    """
    (source, target, gc_gain), kinds = _kinds_of_change(code)
    selection = (
        fitness[..., target]
        - fitness[..., source]
        + np.multiply.outer(gbgc, gc_gain)
        + np.multiply.outer(pps, source != target)
    )
    rates = fixation_factor(selection).take(kinds, axis=-1)
    rates *= mutation.of_changes(code)
    return rates


def log_stationary_frequencies(
    code: GeneticCode, mutation: Mutation, fitness: np.ndarray, gbgc: ArrayLike = 0.0
) -> np.ndarray:
    """The logarithm of each codon's frequency at equilibrium without PPS, as (…, codon)."""
    weights = (
        np.log(mutation.frequencies)[code.bases].sum(axis=1)
        + fitness[..., code.amino_acids]
        + np.multiply.outer(gbgc, _IS_GC[code.bases].sum(axis=1))
    )
    weights -= weights.max(axis=-1, keepdims=True)
    return weights - np.log(np.exp(weights).sum(axis=-1, keepdims=True))


def leaving_rates(code: GeneticCode, rates: np.ndarray) -> np.ndarray:
    """The total rate out of each codon, as (…, codon), from the rates of the changes."""
    firsts = np.searchsorted(code.changes.source, np.arange(len(code.codons)))
    return np.add.reduceat(rates, firsts, axis=-1)


def cpg_factors(code: GeneticCode, strength: float) -> np.ndarray:
    """What multiplies each mutation rate if CpG is hypermutable, as (context, change).

    A codon's context is 1 if the base before it is C, plus 2 if the base after it is G.
    """
    a, c, g, t = range(4)
    changes, factors = code.changes, []
    each = np.arange(len(changes.source))
    for after, before in (a, a), (a, c), (g, a), (g, c):
        bases = np.pad(
            code.bases[changes.source], ((0, 0), (1, 1)), constant_values=(before, after)
        )
        left, base, right = (bases[each, changes.position + offset] for offset in range(3))
        forward = (base == c) & (right == g) & (changes.target_base == t)
        reverse = (left == c) & (base == g) & (changes.target_base == a)
        factors.append(np.where(forward | reverse, strength, 1.0))
    return np.array(factors)


@cache
def _kinds_of_change(code: GeneticCode) -> tuple[np.ndarray, np.ndarray]:
    """The distinct (amino acid, amino acid, GC gain) that selection sees, and each change's."""
    changes = code.changes
    ends = code.amino_acids[[changes.source, changes.target]] * ~changes.synonymous
    distinct, kinds = np.unique(np.vstack([ends, gc_gains(code)]), axis=1, return_inverse=True)
    return distinct, kinds.ravel()
