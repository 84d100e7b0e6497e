"""Pruning for every pair of an ancestral and a convergent profile, with one rate in each lane.

With equal exchangeabilities a transition matrix is a diagonal plus a matrix of rank one, and it
stays so when a change is forced. A partial likelihood x climbs as stay ∘ x + arrive × (π · x).
"""

import numpy as np

from selshift.likelihood.gene_plan import NONE, SMALL
from selshift.runtime.compiler import inlined, kernel
from selshift.runtime.lanes import any_lane, fma, load, maximum, splat, store, where

# What a clade's likelihood depends on. It is computed again only when one of those changes.
ANCESTRAL, CONVERGENT, FORCED = 1, 2, 4

STATES = 20
SLOT = STATES + 2  # A message, then its factor and how often that was rescaled.
_FLOOR = 1e-30  # A forced change on a very short branch may round to less than zero.


@inlined
def _slot(forks: np.ndarray, fork: int, convergent: int, is_forced: int) -> int:
    """Clades that do not depend on the ancestral profile keep a message for every model."""
    row = np.uint64(fork)
    return (forks[row, 4] + forks[row, 5] * convergent + forks[row, 6] * is_forced) * SLOT


@kernel
def climb_pairs(
    forks: np.ndarray,
    agenda: np.ndarray,
    starts: np.ndarray,
    cells: np.ndarray,
    members: np.ndarray,
    profiles: np.ndarray,
    free: np.ndarray,
    forced: np.ndarray,
    stop: np.ndarray,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill `out` (pattern, ancestral, convergent, forced or not, factor or rescalings, lane).

    Args:
        forks: Rows of (left, right, whether the branch is convergent, its number among the
            transitions or `NONE`, and the three terms of its `_slot`).
        agenda: From `starts[bits]` on, the forks that depend on all of those bits.
        free: Stay and arrive as (fork, profile, 2, lane).
        forced: The same with a change forced, as (transition, profile, 2, state, lane).
    """
    count, choices = len(profiles), out.shape[2]
    for pattern in range(len(cells)):
        for model in range(count * choices * 2):
            if stop[0]:
                return
            ancestral, variant = divmod(model, choices * 2)
            convergent, is_forced = divmod(variant, 2)
            changed = (ancestral > 0) * ANCESTRAL + (convergent > 0) * CONVERGENT
            changed += is_forced * FORCED
            for step in range(starts[changed], starts[changed + 1]):
                fork = agenda[np.uint64(step)]
                left, right = forks[fork, 0], forks[fork, 1]
                here = _slot(forks, fork, convergent, is_forced)
                profile = convergent if forks[fork, 2] else ancestral
                row = np.uint64(profile)
                factor, rescalings = splat(1.0), splat(0.0)
                s0 = s1 = s2 = s3 = splat(0.0)
                if left == NONE:
                    cell = len(members) - 1 if right == NONE else np.int64(cells[pattern, right])
                    for i in range(STATES):
                        member = splat(members[np.uint64(cell), i])
                        store(work, here + i, member)
                        s0, s1, s2, s3 = (
                            s1,
                            s2,
                            s3,
                            fma(member, profiles[row, i], s0),
                        )
                else:
                    left = _slot(forks, left, convergent, is_forced)
                    right = _slot(forks, right, convergent, is_forced)
                    for i in range(STATES):
                        joined = load(work, left + i) * load(work, right + i)
                        store(work, here + i, joined)
                        s0, s1, s2, s3 = (
                            s1,
                            s2,
                            s3,
                            fma(joined, profiles[row, i], s0),
                        )
                    factor = load(work, left + STATES) * load(work, right + STATES)
                    rescalings = load(work, left + STATES + 1) + load(work, right + STATES + 1)

                mean = (s0 + s1) + (s2 + s3)
                factor *= mean
                while any_lane(factor < SMALL):
                    rescalings += where(factor < SMALL, 1.0, 0.0)
                    factor = where(factor < SMALL, factor / SMALL, factor)
                store(work, here + STATES, factor)
                store(work, here + STATES + 1, rescalings)

                scale = 1.0 / mean
                if is_forced and forks[fork, 3] != NONE:
                    at = (forks[fork, 3] * choices + profile) * 2 * STATES
                    for i in range(STATES):
                        stay, arrive = load(forced, at + i), load(forced, at + STATES + i)
                        message = fma(stay * scale, load(work, here + i), arrive)
                        store(work, here + i, maximum(message, _FLOOR))
                else:
                    at = (fork * count + profile) * 2
                    stay, arrive = load(free, at) * scale, load(free, at + 1)
                    for i in range(STATES):
                        store(work, here + i, fma(stay, load(work, here + i), arrive))
            at = (pattern * count * choices * 2 + model) * 2
            root = _slot(forks, len(forks) - 1, convergent, is_forced)
            store(out, at, load(work, root + STATES))
            store(out, at + 1, load(work, root + STATES + 1))
