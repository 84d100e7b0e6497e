"""Nucleotide models, in the order of `NUCLEOTIDES`."""

from collections.abc import Sequence

import numpy as np

from selshift.models.reversible import normalised, rate_matrix

BASE_PAIRS = ("AC", "AG", "AT", "CG", "CT", "GT")


def is_transition(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    return np.abs(source - target) == 2


def gtr_matrix(rates: Sequence[float] | np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """GTR at one substitution per unit of time, from the exchangeabilities of `BASE_PAIRS`."""
    upper = np.zeros((4, 4), np.result_type(np.asarray(rates), float))
    upper[np.triu_indices(4, 1)] = rates
    return normalised(rate_matrix(upper + upper.T, frequencies), frequencies)
