"""Branch-site model A and its null (Zhang, Nielsen and Yang 2005).

The four classes 0, 1, 2a and 2b come from two independent choices: a site is conserved (ω₀) or
neutral on the background, and is selected (ω₂) on the foreground or not. As in codeml, a length
counts the substitutions per codon that are expected on its own branch.
"""

import numpy as np

from selshift.models.codon import KAPPA, CodonModel
from selshift.models.mixture import Mixture, Model, Parameter

CLASS_NAMES = ("0", "1", "2a", "2b")
BACKGROUND_OMEGAS = np.array([0, 1, 0, 1])  # For each class, an index in (ω₀, 1, ω₂).
FOREGROUND_OMEGAS = np.array([0, 1, 2, 2])

_EDGE = 1e-9
# The bounds are codeml's. The null has the first four, and M1a the first three.
PARAMETERS = (
    KAPPA,
    Parameter("omega0", 0.1, 1e-6, 1, 0.02),
    Parameter("conserved", 0.8, _EDGE, 1 - _EDGE, 1),
    Parameter("selected", 0.1, _EDGE, 1 - _EDGE, 0.02),
    Parameter("omega2", 3, 1, 999),
)


def class_weights(conserved: np.ndarray, selected: np.ndarray) -> np.ndarray:
    background = np.array([conserved, 1 - conserved])
    return np.concatenate([background * (1 - selected), background * selected])


def speeds(codons: CodonModel, values: np.ndarray, foreground: np.ndarray) -> np.ndarray:
    """What turns each branch's length into time under `CodonModel.matrices`."""
    kappa, omega0, conserved, selected, omega2 = values
    usual = conserved * omega0 + 1 - conserved
    return 1 / codons.mean_rate(kappa, usual + foreground * selected * (omega2 - usual))


def nearly_neutral(codons: CodonModel) -> Model:
    """M1a, which is model A with no site selected."""

    def build(values: np.ndarray) -> Mixture:
        kappa, omega0, conserved = values
        return Mixture.at_equilibrium(
            codons.matrices(kappa, np.array([omega0, 1])),
            codons.frequencies,
            np.array([conserved, 1 - conserved]),
            speeds(codons, np.r_[values, 0, 1], np.zeros(1)),
        )

    return Model(PARAMETERS[:3], np.array([[0], [1]]), build)


def null_model(codons: CodonModel, foreground: np.ndarray) -> Model:
    """With ω₂ = 1, classes 1 and 2b are the same."""

    def build(values: np.ndarray) -> Mixture:
        kappa, omega0, conserved, selected = values
        return Mixture.at_equilibrium(
            codons.matrices(kappa, np.array([omega0, 1])),
            codons.frequencies,
            np.array([conserved * (1 - selected), 1 - conserved, conserved * selected]),
            speeds(codons, np.r_[values, 1], foreground),
        )

    return Model(PARAMETERS[:4], np.where(foreground, [[0], [1], [1]], [[0], [1], [0]]), build)


def model_a(codons: CodonModel, foreground: np.ndarray) -> Model:
    def build(values: np.ndarray) -> Mixture:
        kappa, omega0, conserved, selected, omega2 = values
        return Mixture.at_equilibrium(
            codons.matrices(kappa, np.array([omega0, 1, omega2])),
            codons.frequencies,
            class_weights(conserved, selected),
            speeds(codons, values, foreground),
        )

    assignment = np.where(foreground, FOREGROUND_OMEGAS[:, None], BACKGROUND_OMEGAS[:, None])
    return Model(PARAMETERS, assignment, build)
