"""The models under which branch lengths are fitted, by the names that users know."""

from typing import Literal

import numpy as np

from selshift.data.alignment import Alignment
from selshift.models.amino_acid import AMINO_ACID_MODELS, amino_acid_model
from selshift.models.codon import KAPPA, CodonModel
from selshift.models.gamma import gamma_rates
from selshift.models.mixture import Mixture, Model, Parameter
from selshift.models.nucleotide import BASE_PAIRS, base_counts, base_frequencies, gtr_matrix
from selshift.models.reversible import normalised, rate_matrix
from selshift.runtime.errors import SelShiftError

Level = Literal["nucleotide", "amino acid", "codon"]

MODEL_LEVELS: dict[str, Level] = {
    "GTR+G4": "nucleotide",
    **{f"{name}+G4": "amino acid" for name in AMINO_ACID_MODELS},
    "GY+F3X4": "codon",
    "MG+F3X4": "codon",
}

_SHAPE = Parameter("gamma_shape", 0.7, 0.02, 100)
_GAMMA_CLASSES = np.arange(4)[:, None]


def model_names(alignment: Alignment) -> tuple[str, ...]:
    """The models that suit an alignment, with the default first."""
    if alignment.is_codon:
        return tuple(MODEL_LEVELS)
    return ("LG+G4", "WAG+G4", "JTT+G4")


def model_name(typed: str | None, alignment: Alignment) -> str:
    """A model's full name, from that or its first part in any case; the default for None."""
    suitable = model_names(alignment)
    if typed is None:
        return suitable[0]
    spellings = {form: name for name in MODEL_LEVELS for form in (name, name.split("+")[0])}
    name = spellings.get(typed.strip().upper().removesuffix("+G"))
    if name is None or (typed.strip().upper().endswith("+G") and not name.endswith("+G4")):
        raise SelShiftError(f"There is no model '{typed}'. The models are {', '.join(suitable)}.")
    if name not in suitable:
        raise SelShiftError(
            f"{name} needs coding sequences, and this alignment is protein. "
            f"The models for protein are {', '.join(suitable)}."
        )
    return name


def named_model(name: str, alignment: Alignment) -> Model:
    """A model of `MODEL_LEVELS`, at one substitution per site of its level in a unit of length."""
    family = name.split("+")[0]
    if family == "GTR":
        return _gtr(base_frequencies(base_counts(alignment).sum(axis=0)))
    if family in AMINO_ACID_MODELS:
        return _empirical(*amino_acid_model(family))
    return _one_ratio(CodonModel.observed(alignment, "F3x4MG" if family == "MG" else "F3x4"))


def _with_gamma(matrix: np.ndarray, frequencies: np.ndarray, shape: complex) -> Mixture:
    matrices = gamma_rates(shape)[:, None, None] * matrix
    return Mixture.at_equilibrium(matrices, frequencies, np.full(4, 0.25))


def _gtr(frequencies: np.ndarray) -> Model:
    def build(values: np.ndarray) -> Mixture:
        return _with_gamma(gtr_matrix(np.r_[values[:5], 1], frequencies), frequencies, values[5])

    rates = [Parameter(p, 3 if p in ("AG", "CT") else 1, 1e-4, 1e3, 0.05) for p in BASE_PAIRS[:5]]
    return Model((*rates, _SHAPE), _GAMMA_CLASSES, build)


def _empirical(exchangeabilities: np.ndarray, frequencies: np.ndarray) -> Model:
    matrix = normalised(rate_matrix(exchangeabilities, frequencies), frequencies)
    return Model(
        (_SHAPE,), _GAMMA_CLASSES, lambda values: _with_gamma(matrix, frequencies, *values)
    )


def _one_ratio(codons: CodonModel) -> Model:
    def build(values: np.ndarray) -> Mixture:
        kappa, omega = values
        matrices = codons.matrices(kappa, np.array([omega])) / codons.mean_rate(kappa, omega)
        return Mixture.at_equilibrium(matrices, codons.frequencies, np.ones(1))

    return Model((KAPPA, Parameter("omega", 0.3, 1e-4, 999, 0.01)), np.zeros((1, 1), int), build)
