"""What acts on every site of a gene alike: mutation, CpG hypermutability and gBGC."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from selshift.data.genetic_code import AMINO_ACIDS, GeneticCode
from selshift.likelihood.evidence import residue_pairs
from selshift.models.mutation_selection import (
    Mutation,
    cpg_factors,
    fixation_factor,
    gc_gains,
    log_stationary_frequencies,
    substitution_rates,
)

# The parameters: the log rate, six log exchangeabilities, four log base frequencies and the log
# CpG factor; then for each condition but the first, its own log rate, log CpG factor and B.
_SHARED_MEANS = np.r_[0, np.log([1, 2.5, 1, 1, 2.5, 1]), np.zeros(5)]
_SHARED_DEVIATIONS = np.r_[3, [1.2] * 6, [0.5] * 4, 0.7]
GBGC_DEVIATION = 5.0
_OWN_DEVIATIONS = np.array([0.25, 0.7, GBGC_DEVIATION])
_SHARED, _OWN = len(_SHARED_MEANS), len(_OWN_DEVIATIONS)
_EXCHANGES, _FREQUENCIES = slice(1, 7), slice(7, 11)


@dataclass(frozen=True, eq=False)
class Neutral:
    """A log-linear model of the rate of each change in each condition, without selection.

    Attributes:
        unit: A first guess of the rate, around which its prior is centred.
        errors: Of the parameters, from the curvature of their posterior.
        tempos: What multiplies the non-synonymous rates, as (condition, 1) or in all conditions.
    """

    code: GeneticCode
    unit: float
    parameters: np.ndarray
    errors: np.ndarray
    tempos: np.ndarray | float = 1.0

    @classmethod
    def guess(cls, code: GeneticCode, num_conditions: int, unit: float) -> "Neutral":
        means = np.r_[_SHARED_MEANS, np.zeros(_OWN * (num_conditions - 1))]
        deviations = np.r_[_SHARED_DEVIATIONS, np.tile(_OWN_DEVIATIONS, num_conditions - 1)]
        return cls(code, unit, means, deviations)

    @property
    def num_conditions(self) -> int:
        return 1 + (len(self.parameters) - _SHARED) // _OWN

    @property
    def gbgc_places(self) -> np.ndarray:
        return np.arange(_SHARED + _OWN - 1, len(self.parameters), _OWN)

    @property
    def gbgc(self) -> np.ndarray:
        """B in each condition. The first has 0, as a shared B cannot be told from mutation."""
        return np.r_[0.0, self.parameters[self.gbgc_places]]

    @property
    def gbgc_errors(self) -> np.ndarray:
        return np.r_[0.0, self.errors[self.gbgc_places]]

    @property
    def mutation(self) -> Mutation:
        """The part that is reversible, scaled to one mutation per base."""
        return Mutation.gtr(*(np.exp(self.parameters[part]) for part in (_EXCHANGES, _FREQUENCIES)))

    @cached_property
    def rates(self) -> np.ndarray:
        """Mutation rates as (condition, change), without gBGC."""
        rates = self.unit / 4 * np.exp(_design(self.code, self.num_conditions) @ self.parameters)
        return rates * np.where(self.code.changes.synonymous, 1, self.tempos)

    @cached_property
    def pair_rates(self) -> np.ndarray:
        """The rate of mutation in each residue pair, as (condition, codon, pair)."""
        leaves = self.code.changes.source == np.arange(len(self.code.codons))[:, None]
        return (leaves * self.rates[:, None]).astype(np.float32) @ residue_pairs(self.code).members

    def log_residue_frequencies(self, condition: int) -> np.ndarray:
        """At equilibrium without selection."""
        return np.log(self._residue_frequencies[condition])

    @cached_property
    def _residue_frequencies(self) -> np.ndarray:
        flat = np.zeros((self.num_conditions, len(AMINO_ACIDS)))
        codons = np.exp(log_stationary_frequencies(self.code, self.mutation, flat, self.gbgc))
        return codons @ np.eye(len(AMINO_ACIDS))[self.code.amino_acids]

    def selected(self, fitness: np.ndarray, pps: ArrayLike = 0.0) -> np.ndarray:
        """Substitution rates as (site, condition, change), from (site, condition or 1, residue)."""
        every_base = Mutation(np.ones((4, 4)), np.full(4, 0.25))
        return substitution_rates(self.code, every_base, fitness, self.gbgc, pps) * self.rates

    def equilibrium(self, fitness: np.ndarray, condition: int) -> np.ndarray:
        """The frequency of each codon, from fitness as (site, residue)."""
        bias = self.gbgc[condition]
        return np.exp(log_stationary_frequencies(self.code, self.mutation, fitness, bias))

    def with_tempos(self, tempos: np.ndarray) -> "Neutral":
        return replace(self, tempos=tempos[:, None])

    def with_gbgc(self, condition: int, strength: float, error: float) -> "Neutral":
        parameters, errors = self.parameters.copy(), self.errors.copy()
        place = self.gbgc_places[condition - 1]
        parameters[place], errors[place] = strength, error
        return replace(self, parameters=parameters, errors=errors)

    def fitted(
        self, counts: np.ndarray, exposures: np.ndarray, *, shared_only: bool = False
    ) -> "Neutral":
        """The most probable model by Poisson regression.

        Args:
            counts: The changes of a gene, as (condition, change).
            exposures: The time for which each could have happened; 0 leaves it out.
            shared_only: Keep what each condition has of its own. The exposures then include B.
        """
        prior = Neutral.guess(self.code, self.num_conditions, self.unit)
        precision = prior.errors**-2
        used = exposures > 0
        condition, change = np.nonzero(used)
        counts, design = counts[used], _design(self.code, self.num_conditions)[used]
        gains = gc_gains(self.code)[change] * (not shared_only)
        owners = condition[:, None] == np.arange(1, self.num_conditions)
        free = (np.arange(len(precision)) < _SHARED) | (not shared_only)

        model = self
        for _ in range(50):
            bias = model.gbgc[condition] * gains
            expected = exposures[used] * model.rates[used] * fixation_factor(bias)
            lean = np.log(fixation_factor(bias + 1e-3) / fixation_factor(bias - 1e-3)) / 2e-3
            design[:, self.gbgc_places] = owners * (lean * gains)[:, None]
            design *= free
            pull = (prior.parameters - model.parameters) * precision * free
            information = (design.T * expected) @ design + np.diag(precision)
            slope = (counts - expected) @ design + pull
            step = np.linalg.solve(information, slope)
            if step @ slope < 1e-6:
                break
            model = replace(model, parameters=model.parameters + step / max(1, abs(step).max()))
        return replace(model, errors=np.sqrt(np.linalg.inv(information).diagonal()))


@lru_cache(4)
def _design(code: GeneticCode, num_conditions: int) -> np.ndarray:
    """As (condition, change, parameter), with zeros for B, which is not log-linear."""
    changes = code.changes
    exchanges = np.zeros((4, 4), int)
    exchanges[np.triu_indices(4, 1)] = range(6)
    ones, in_cpg = np.ones(len(changes.source)), np.log(cpg_factors(code, np.e)[0])
    design = np.zeros((num_conditions, len(ones), _SHARED + _OWN * (num_conditions - 1)))
    design[:, :, :_SHARED] = np.c_[
        ones,
        np.eye(6)[(exchanges + exchanges.T)[changes.source_base, changes.target_base]],
        np.eye(4)[changes.target_base],
        in_cpg,
    ]
    for condition in range(1, num_conditions):
        first = _SHARED + _OWN * (condition - 1)
        design[condition, :, first : first + 2] = np.c_[ones, in_cpg]
    return design
