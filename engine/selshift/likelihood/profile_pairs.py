"""The likelihoods of PCOC's models: one fixed profile before a transition, and one after it."""

import numpy as np

from selshift.data.tree import Tree
from selshift.likelihood.gene_plan import NONE, RESCALE_BITS, Forks
from selshift.likelihood.patterns import Patterns
from selshift.likelihood.profile_pairs_kernel import (
    ANCESTRAL,
    CONVERGENT,
    FORCED,
    SLOT,
    STATES,
    climb_pairs,
)
from selshift.models.reversible import set_members
from selshift.runtime.job import Job
from selshift.runtime.lanes import LANES, aligned_zeros

_SHORTEST = 1e-12  # Substitutions on a branch at any rate. At zero a change would be impossible.
_BLOCK_STEPS = 4_000_000
_STEPS_TO_SUM_UP = 20  # A model's results take memory and time, however small the tree.


class PairLikelihood:
    """One alignment on one tree, at several rates.

    Args:
        convergent: Whether each branch is. The root is not. If no branch is, the convergent
            profile plays no part, and the results have room for only one.
        rates: Factors on the lengths; a multiple of `LANES` in number.

    Attributes:
        blocks: Runs of patterns, each a short task.
    """

    def __init__(
        self,
        tree: Tree,
        convergent: np.ndarray,
        patterns: Patterns,
        profiles: np.ndarray,
        rates: np.ndarray,
        job: Job,
    ) -> None:
        self._cells, self._profiles = patterns.cells, profiles
        self._members = np.vstack([set_members(patterns.sets, STATES), np.ones(STATES)])
        self._choices = len(profiles) if convergent.any() else 1
        self._job = job
        children, nodes = Forks.of(tree)
        real = nodes != NONE
        is_transition = (convergent & ~convergent[tree.parents])[nodes] & real
        uses, depends = _dependence(children, real, convergent[nodes], is_transition)

        lists = [np.flatnonzero(depends & bits == bits) for bits in range(2 * FORCED)]
        self._agenda = np.concatenate(lists), np.cumsum([0, *map(len, lists)])
        kept = depends & ANCESTRAL == 0
        twice = kept & (depends & FORCED > 0)
        ends = np.cumsum(np.where(kept, self._choices << twice, 1))
        self._num_slots = int(ends[-1])
        numbers = np.where(is_transition, np.cumsum(is_transition) - 1, NONE)
        slots = np.r_[0, ends[:-1]], kept, twice * self._choices
        self._forks = np.column_stack([children, uses, numbers, *slots])

        sizes = {ANCESTRAL: len(profiles), CONVERGENT: self._choices, FORCED: 2}
        steps = np.prod([np.where(depends & bit, n, 1) for bit, n in sizes.items()], axis=0).sum()
        models = len(profiles) * self._choices * 2
        self.results_per_pattern = models * len(rates)
        size = max(1, _BLOCK_STEPS // (len(rates) * int(steps + _STEPS_TO_SUM_UP * models)))
        self.blocks = [slice(start, start + size) for start in range(0, len(self._cells), size)]

        # Each profile's matrix is scaled to one substitution per unit of length.
        lengths = np.maximum(np.outer(rates, tree.lengths[nodes]), _SHORTEST) * real
        events = lengths[:, :, None] / (1 - (profiles**2).sum(axis=1))
        self._tables = []
        for group in events.reshape(-1, LANES, *events.shape[1:]):
            job.check()
            self._tables.append(_branch_tables(np.moveaxis(group, 0, -1), is_transition, profiles))

    def log_likelihoods(self, patterns: slice) -> np.ndarray:
        """As (pattern, ancestral profile, convergent profile, change forced or not, rate)."""
        cells = self._cells[patterns]
        work = aligned_zeros((self._num_slots, SLOT, LANES))
        out = np.empty((len(cells), len(self._profiles), self._choices, 2, 2, LANES))
        groups = []
        for free, forced in self._tables:
            climb_pairs(
                self._forks, *self._agenda, cells, self._members, self._profiles, free, forced,
                self._job.stop_flag, work, out,
            )  # fmt: skip
            self._job.check()
            groups.append(np.log(out[..., 0, :]) - out[..., 1, :] * (RESCALE_BITS * np.log(2)))
        return np.concatenate(groups, axis=-1)


def _dependence(
    children: np.ndarray, real: np.ndarray, convergent: np.ndarray, is_transition: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each fork, whether it uses the convergent profile, and what its clade depends on."""
    uses, depends = convergent.tolist(), (is_transition * FORCED).tolist()
    for fork, (left, right) in enumerate(children.tolist()):
        if left != NONE:
            depends[fork] |= depends[left] | depends[right]
        if not real[fork]:  # With no branch to climb, any profile will do to scale it.
            uses[fork] = left != NONE and uses[left]
        depends[fork] |= CONVERGENT if uses[fork] else ANCESTRAL
    return np.array(uses), np.array(depends)


def _branch_tables(
    events: np.ndarray, is_transition: np.ndarray, profiles: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`free` and `forced` for the kernel, from the expected draws as (fork, profile, lane).

    A forced change conditions on leaving the first state at least once, as Bio++ does.
    """
    free = aligned_zeros((*events.shape[:2], 2, LANES))
    free[:, :, 0], free[:, :, 1] = np.exp(-events), -np.expm1(-events)
    events, shares = events[is_transition][:, :, None], profiles[:, :, None]
    forced = aligned_zeros((*events.shape[:2], 2, STATES, LANES))
    leaves = -np.expm1(-events * (1 - shares))
    forced[:, :, 0] = (1 - leaves) * np.expm1(-events * shares) / leaves
    forced[:, :, 1] = -np.expm1(-events) / leaves
    return free, forced
