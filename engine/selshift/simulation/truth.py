"""The parameters from which a gene is simulated."""

from dataclasses import dataclass

import numpy as np

from selshift.data.genetic_code import GeneticCode
from selshift.data.painting import BACKGROUND
from selshift.models.mutation_selection import Mutation
from selshift.runtime.errors import SelShiftError
from selshift.simulation.gillespie import Process
from selshift.simulation.scenario import Scenario


@dataclass(frozen=True, eq=False)
class Truth:
    """What each site of a simulated gene really did.

    Attributes:
        profiles: The preferences that sites drew from, as (profile, amino acid).
        shifted: Whether each site's selection differs in the foreground.
        picks: The row of `profiles` that was drawn, as (site, condition).
        site_rates: What multiplies the branch lengths at each site.
        shares: With a continuous trait, how far each of its levels is towards the foreground.
    """

    scenario: Scenario
    code: GeneticCode
    mutation: Mutation
    profiles: np.ndarray
    shifted: np.ndarray
    picks: np.ndarray
    site_rates: np.ndarray
    shares: np.ndarray | None = None

    @classmethod
    def draw(
        cls,
        scenario: Scenario,
        code: GeneticCode,
        profiles: np.ndarray,
        null: int,
        shifted: int,
        num_conditions: int,
        rng: np.random.Generator,
    ) -> "Truth":
        mutation = Mutation.random(rng)
        is_shifted = rng.permutation(null + shifted) < shifted
        picks = rng.integers(len(profiles), size=(null + shifted, 1)).repeat(num_conditions, axis=1)
        if shifted and scenario.shift:
            shape = (shifted, num_conditions - 1)
            picks[is_shifted, 1:] = _others(profiles, picks[is_shifted, :1], shape, rng)
        site_rates, variance = np.ones(len(picks)), scenario.rate_spread**2
        if variance > 1e-12:
            site_rates = rng.gamma(1 / variance, variance, len(picks))
        return cls(scenario, code, mutation, profiles, is_shifted, picks, site_rates)

    def regimes(self, sites: slice = slice(None)) -> tuple[Process, np.ndarray]:
        """The distinct chains that some sites follow, and which holds as (site, condition)."""
        picks, size = self.picks[sites], len(self.profiles)
        shares = np.array([False, True])
        levels = (np.arange(picks.shape[1]) > BACKGROUND).astype(np.intp)
        old = picks if self.scenario.shift == 1 else picks[:, :1]  # A full shift forgets it.
        if self.shares is not None:
            shares, levels = self.shares, np.arange(len(self.shares))
            old, picks = picks[:, :1], picks[:, 1:]
        shape = (size, size, 2, len(shares))
        keys = np.ravel_multi_index((old, picks, self.shifted[sites, None], levels), shape)
        distinct, regimes = np.unique(keys, return_inverse=True)
        old, new, shifted, levels = np.unravel_index(distinct, shape)
        return self.process(old, new, shifted, shares[levels]), regimes.reshape(keys.shape)

    def process(
        self,
        old: np.ndarray,
        new: np.ndarray,
        shifted: np.ndarray | bool,
        foreground: np.ndarray | bool,
    ) -> Process:
        """A regime for each site that drew the profile `old`, and `new` for this condition."""
        scenario = self.scenario
        changed = np.reshape(shifted * foreground, (-1, 1))
        before, after = (scenario.ne * np.log(self.profiles[rows]) for rows in (old, new))
        moved = before + changed * scenario.shift * (after - before)
        return Process.of_fitness(
            self.code,
            self.mutation,
            moved * (1 - changed * scenario.relax),
            gbgc=scenario.gbgc * foreground,
            pps=scenario.pps * np.logical_not(shifted),
        )


def _others(
    profiles: np.ndarray, rows: np.ndarray, shape: tuple[int, int], rng: np.random.Generator
) -> np.ndarray:
    """Random rows whose profiles differ from those of `rows`, even if some are listed twice."""
    _, kinds, sizes = np.unique(profiles, axis=0, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise SelShiftError("A shift in direction needs at least two different profiles.")
    kinds = kinds.ravel()
    own = kinds[rows]
    drawn = sizes.cumsum()[own] + rng.integers(len(profiles) - sizes[own], size=shape)
    return np.argsort(kinds, kind="stable")[drawn % len(profiles)]
