"""What empirical and semi-empirical codon models are made of (Kosiol et al. 2007)."""

from functools import cache
from typing import NamedTuple

import numpy as np

from selshift.data.genetic_code import GeneticCode, genetic_code
from selshift.models.nucleotide import is_transition
from selshift.models.tables import table_lines

EMPIRICAL_CODON_MODELS = ("KOSI07", "SCHN05")
KAPPA_VARIANTS = ("KTS", "KTV", "K2", "K9")
MOST_COMPONENTS = 20

# Without selection, this share of substitutions changes the amino acid (Kosiol et al. 2007).
_NEUTRAL_SHARE = 0.79
_SMALLEST_RATE = 1e-6


def fits_code(code: GeneticCode) -> bool:
    """Whether the published tables apply: they were estimated under the standard code."""
    return code.translation == genetic_code().translation


def replaces(code: GeneticCode) -> np.ndarray:
    """For each pair of codons, whether their amino acids differ."""
    return code.amino_acids[:, None] != code.amino_acids


def differences(code: GeneticCode) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of codons, the numbers of transitions and of transversions between them."""
    sources, targets = code.bases[:, None], code.bases[None]
    transitions = is_transition(sources, targets).sum(axis=2)
    return transitions, (sources != targets).sum(axis=2) - transitions


def kappa_powers(variant: str, code: GeneticCode) -> dict[str, np.ndarray]:
    """Each parameter of κ(i, j), with the power to which every pair of codons takes it."""
    transitions, transversions = differences(code)
    if variant == "K9":  # One transversion alone is the unit.
        kinds = [(i, j) for i in range(4) for j in range(4 - i) if (i, j) > (0, 1)]
        return {f"kappa_{i}ts_{j}tv": (transitions == i) & (transversions == j) for i, j in kinds}
    both = {"kappa_ts": transitions, "kappa_tv": transversions}
    wanted = {"KTS": ["kappa_ts"], "KTV": ["kappa_tv"], "K2": [*both], "": []}[variant]
    return {name: both[name] for name in wanted}


def corrected_omegas(
    matrices: np.ndarray, frequencies: np.ndarray, code: GeneticCode
) -> np.ndarray:
    """dN/dS as a parametric model would give it; an empirical table holds selection already."""
    flows = frequencies[:, None] * matrices * (1 - np.eye(len(frequencies)))
    replacing = (flows * replaces(code)).sum(axis=(1, 2))
    odds = replacing / (flows.sum(axis=(1, 2)) - replacing)
    return odds * (1 - _NEUTRAL_SHARE) / _NEUTRAL_SHARE


class Components(NamedTuple):
    """The PCA model of Zoller and Schneider (2010), over the upper triangle of the matrix."""

    means: np.ndarray
    loadings: np.ndarray
    frequencies: np.ndarray

    def exchangeabilities(self, factors: np.ndarray) -> np.ndarray:
        rates = self.means + self.loadings[:, : len(factors)] @ factors
        size = len(self.frequencies)
        upper = np.zeros((size, size), rates.dtype)
        upper[np.triu_indices(size, 1)] = np.where(rates.real > 0, rates, 0) + _SMALLEST_RATE
        return upper + upper.T


@cache
def components() -> Components:
    table = np.loadtxt(table_lines("pca"), usecols=range(1, MOST_COMPONENTS + 3))
    frequencies = np.loadtxt(table_lines("pca-frequencies"))
    return Components(table[:, 0], table[:, 1:2] * table[:, 2:], frequencies / frequencies.sum())
