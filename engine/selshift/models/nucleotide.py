"""Nucleotide models, in the order of `NUCLEOTIDES`."""

from collections.abc import Sequence

import numpy as np

from selshift.data.alignment import Alignment
from selshift.models.reversible import normalised, rate_matrix, resolved_frequencies, set_members

BASE_PAIRS = ("AC", "AG", "AT", "CG", "CT", "GT")

# The parameter that each of `BASE_PAIRS` takes, where "1" is fixed; and the usual frequencies.
NUCLEOTIDE_MODELS = {
    "JC": ("1 1 1 1 1 1", "FQ"),
    "K80": ("1 kappa 1 1 kappa 1", "FQ"),
    "F81": ("1 1 1 1 1 1", "F"),
    "HKY": ("1 kappa 1 1 kappa 1", "F"),
    "TN93": ("1 AG 1 1 CT 1", "F"),
    "SYM": ("AC AG AT CG CT 1", "FQ"),
    "GTR": ("AC AG AT CG CT 1", "F"),
}


def is_transition(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    return np.abs(source - target) == 2


def exchangeabilities(rates: Sequence[float] | np.ndarray) -> np.ndarray:
    """The symmetric matrix of one rate for each of `BASE_PAIRS`."""
    upper = np.zeros((4, 4), np.result_type(np.asarray(rates), float))
    upper[np.triu_indices(4, 1)] = rates
    return upper + upper.T


def gtr_matrix(rates: Sequence[float] | np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """GTR at one substitution per unit of time, from the exchangeabilities of `BASE_PAIRS`."""
    return normalised(rate_matrix(exchangeabilities(rates), frequencies), frequencies)


def base_counts(alignment: Alignment) -> np.ndarray:
    """How often each set of bases stands at each codon position, as (position, bit mask)."""
    counts = np.bincount(alignment.tokens.ravel(), minlength=4096)
    counts[alignment.alphabet.stops] = 0
    cube = counts.reshape(16, 16, 16)
    cube[0] = cube[:, 0] = cube[:, :, 0] = 0  # A codon with a gap is missing as a whole.
    return np.array([cube.sum(axis=others) for others in ((1, 2), (0, 2), (0, 1))])


def base_frequencies(counts: np.ndarray) -> np.ndarray:
    """From one row of `base_counts`, or their sum."""
    return resolved_frequencies(set_members(np.arange(16), 4), counts)
