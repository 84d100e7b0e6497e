"""Codon models with κ and ω (Goldman and Yang 1994; Muse and Gaut 1994), as codeml has them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.genetic_code import GeneticCode
from selshift.models.mixture import Parameter
from selshift.models.nucleotide import base_counts, base_frequencies, is_transition
from selshift.models.reversible import (
    mean_rate,
    positive_frequencies,
    resolved_frequencies,
    set_members,
)

# A name's position is codeml's CodonFreq.
CODON_FREQUENCIES = ("equal", "F1x4", "F3x4", "F61", "F1x4MG", "F3x4MG")

KAPPA = Parameter("kappa", 2.0, 1e-4, 999, 0.1)


@dataclass(frozen=True, eq=False)
class CodonModel:
    """Everything about a codon rate matrix but κ and ω.

    Attributes:
        frequencies: Of the code's sense codons, at equilibrium.
        base_frequencies: As (position, base). With them, a change's rate follows the frequency
            of its new base (Muse and Gaut); without, that of its new codon (Goldman and Yang).
    """

    code: GeneticCode
    frequencies: np.ndarray
    base_frequencies: np.ndarray | None = None

    @classmethod
    def observed(cls, alignment: Alignment, kind: str = "F3x4") -> "CodonModel":
        """With frequencies counted in an alignment, in one of the ways of `CODON_FREQUENCIES`."""
        code = alignment.code
        if kind == "equal":
            return cls(code, positive_frequencies(np.ones(len(code.codons))))
        if kind == "F61":
            counts = np.bincount(alignment.tokens.ravel(), minlength=4096)
            members = set_members(alignment.alphabet.codon_sets, len(code.codons))
            return cls(code, resolved_frequencies(members, counts))
        by_position = base_counts(alignment)
        if kind.startswith("F1x4"):
            by_position[:] = by_position.sum(axis=0)
        bases = np.array([base_frequencies(row) for row in by_position])
        frequencies = bases[np.arange(3), code.bases].prod(axis=1)
        if kind.endswith("MG"):
            return cls(code, frequencies / frequencies.sum(), bases)
        return cls(code, positive_frequencies(frequencies))

    def matrices(self, kappa: float, omegas: np.ndarray) -> np.ndarray:
        """A rate matrix for each ω. They share their synonymous rates, and are not normalised."""
        synonymous, replacing = self._parts[:, 0] + kappa * self._parts[:, 1]
        return synonymous + np.asarray(omegas)[..., None, None] * replacing

    def mean_rate(self, kappa: float, omega: float | np.ndarray) -> np.ndarray:
        """Substitutions per codon in a unit of time under `matrices`. It is linear in ω."""
        synonymous, replacing = self._part_rates[:, 0] + kappa * self._part_rates[:, 1]
        return synonymous + omega * replacing

    @cached_property
    def _parts(self) -> np.ndarray:
        """Matrices by (replaces the amino acid, is a transition), which add up to κ = ω = 1."""
        changes, size = self.code.changes, len(self.frequencies)
        if self.base_frequencies is None:
            rates = self.frequencies[changes.target]
        else:
            rates = self.base_frequencies[changes.position, changes.target_base]
        replaces = (~changes.synonymous).astype(int)
        transition = is_transition(changes.source_base, changes.target_base).astype(int)
        parts = np.zeros((2, 2, size, size))
        parts[replaces, transition, changes.source, changes.target] = rates
        return parts - np.eye(size) * parts.sum(axis=-1, keepdims=True)

    @cached_property
    def _part_rates(self) -> np.ndarray:
        return mean_rate(self._parts, self.frequencies)
