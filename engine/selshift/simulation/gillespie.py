"""Evolve independent sites along a tree, one substitution at a time, under any rates."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from selshift.data.arrays import frozen
from selshift.data.genetic_code import GeneticCode
from selshift.data.tree import Tree
from selshift.models.mutation_selection import (
    Mutation,
    log_stationary_frequencies,
    substitution_rates,
)


@dataclass(frozen=True, eq=False)
class Process:
    """Markov chains, called regimes, on the same states and the same possible changes.

    Attributes:
        sources: The state that each change leaves, in ascending order. Each state has one.
        targets: The state that each change reaches.
        rates: As (regime, change).
        frequencies: What the root is drawn from, as (regime, state).
    """

    sources: np.ndarray
    targets: np.ndarray
    rates: np.ndarray
    frequencies: np.ndarray

    @classmethod
    def of_matrices(cls, matrices: np.ndarray, frequencies: np.ndarray) -> "Process":
        """From rate matrices as (regime, state, state), whose diagonals are ignored."""
        size = matrices.shape[1]
        possible = (matrices > 0).any(axis=0) & ~np.eye(size, dtype=bool)
        stuck = np.flatnonzero(~possible.any(axis=1))
        possible[stuck, (stuck + 1) % size] = True
        sources, targets = np.nonzero(possible)
        frequencies = np.broadcast_to(frequencies, matrices.shape[:2])
        return cls(sources, targets, matrices[:, sources, targets], frequencies)

    @classmethod
    def of_fitness(
        cls,
        code: GeneticCode,
        mutation: Mutation,
        fitness: np.ndarray,
        gbgc: ArrayLike = 0.0,
        pps: ArrayLike = 0.0,
    ) -> "Process":
        """Mutation and selection, with a regime for each fitness vector, in their flat order."""
        rates = substitution_rates(code, mutation, fitness, gbgc, pps)
        frequencies = np.exp(log_stationary_frequencies(code, mutation, fitness, gbgc))
        return cls(
            code.changes.source,
            code.changes.target,
            rates.reshape(-1, rates.shape[-1]),
            frequencies.reshape(-1, frequencies.shape[-1]),
        )

    @property
    def num_states(self) -> int:
        return self.frequencies.shape[1]

    @property
    def firsts(self) -> np.ndarray:
        """The first change out of each state, and then the number of changes."""
        return np.searchsorted(self.sources, np.arange(self.num_states + 1))

    def leaving(self, factors: ArrayLike | None = None) -> np.ndarray:
        """The total rate out of each state as (regime, state), with each change's factor if any."""
        rates = self.rates if factors is None else self.rates * factors
        return np.add.reduceat(rates, self.firsts[:-1], axis=1)

    def draw_roots(self, regimes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        # Regime r's states share the interval from r to r + 1, so one search serves all sites.
        bounds = self.frequencies.cumsum(axis=1)
        bounds = bounds / bounds[:, -1:] + np.arange(len(bounds))[:, None]
        found = np.searchsorted(bounds.ravel(), regimes + rng.random(len(regimes)), side="right")
        return np.minimum(found - regimes * self.num_states, self.num_states - 1)


class History(NamedTuple):
    """All that the likelihood of a site's complete history depends on.

    Attributes:
        counts: How often each change happened, as (site, condition, change).
        times: Branch length spent in each state, times the site's rate: (site, condition, state).
        roots: Each site's state at the root.
    """

    counts: np.ndarray
    times: np.ndarray
    roots: np.ndarray


class Evolution(NamedTuple):
    """The states as (tip, site), and the history, which has no sites unless it was asked for."""

    tips: np.ndarray
    history: History


def evolve(
    tree: Tree,
    conditions: np.ndarray,
    process: Process,
    regimes: np.ndarray,
    rng: np.random.Generator,
    *,
    site_rates: ArrayLike = 1.0,
    history: bool = False,
) -> Evolution:
    """Evolve one block of sites. It cannot be cancelled, so keep it to a few thousand.

    Args:
        conditions: Each branch's condition, none of them unknown. The root starts in its own.
        regimes: The regime that holds, as (site, condition).
        site_rates: What multiplies the branch lengths at each site.
    """
    from selshift.simulation.gillespie_kernels import evolve_sites

    num_sites, num_conditions = regimes.shape
    states = np.empty((num_sites, tree.num_nodes), np.uint8)
    states[:, 0] = roots = process.draw_roots(regimes[:, conditions[0]], rng)
    kept = num_sites if history else 0
    counts = np.zeros((kept, num_conditions, len(process.sources)), np.int32)
    times = np.zeros((kept, num_conditions, process.num_states))
    evolve_sites(
        tree.parents,
        tree.lengths,
        frozen(conditions, np.int64),
        process.firsts,
        frozen(process.targets, np.int64),
        frozen(process.rates, float),
        frozen(process.leaving(), float),
        frozen(regimes, np.int64),
        frozen(np.broadcast_to(site_rates, num_sites), float),
        rng,
        states,
        counts,
        times,
    )
    return Evolution(states.T[tree.tips], History(counts, times, roots[:kept]))


def evolve_fitness(
    tree: Tree,
    conditions: np.ndarray,
    code: GeneticCode,
    mutation: Mutation,
    fitness: np.ndarray,
    rng: np.random.Generator,
    *,
    gbgc: ArrayLike = 0.0,
    site_rates: ArrayLike = 1.0,
    history: bool = False,
) -> Evolution:
    """`evolve` codons with `fitness` as (site, condition, amino acid), and B for each condition."""
    process = Process.of_fitness(code, mutation, fitness, gbgc)
    regimes = np.arange(len(process.rates)).reshape(fitness.shape[:2])
    return evolve(tree, conditions, process, regimes, rng, site_rates=site_rates, history=history)
