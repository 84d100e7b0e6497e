"""Gillespie's algorithm. The changes out of state i are `firsts[i]` up to `firsts[i + 1]`."""

import math

import numpy as np

from selshift.runtime.compiler import kernel


@kernel
def evolve_sites(
    parents: np.ndarray,
    lengths: np.ndarray,
    conditions: np.ndarray,
    firsts: np.ndarray,
    targets: np.ndarray,
    rates: np.ndarray,
    leaving: np.ndarray,
    regimes: np.ndarray,
    site_rates: np.ndarray,
    rng: np.random.Generator,
    states: np.ndarray,
    counts: np.ndarray,
    times: np.ndarray,
) -> None:
    """Fill `states` (site, node) below the root, and `counts` and `times` unless they are empty."""
    record = len(counts) > 0
    # Waiting has no memory, so one draw serves every branch that passes without a change.
    hazard = -math.log(1.0 - rng.random())
    for site in range(len(states)):
        for node in range(1, len(parents)):
            state = np.int64(states[site, parents[node]])
            condition = conditions[node]
            regime = regimes[site, condition]
            left = length = lengths[node] * site_rates[site]
            while hazard < leaving[regime, state] * left:
                wait = hazard / leaving[regime, state]
                share = rng.random() * leaving[regime, state]
                change = firsts[state]
                while share >= rates[regime, change] and change + 1 < firsts[state + 1]:
                    share -= rates[regime, change]
                    change += 1
                if record:
                    counts[site, condition, change] += 1
                    times[site, condition, state] += wait
                left -= wait
                state = targets[change]
                hazard = -math.log(1.0 - rng.random())
            if left == length:
                hazard -= leaving[regime, state] * left
            else:  # Carrying on would be as right, but would let rounding errors multiply.
                hazard = -math.log(1.0 - rng.random())
            if record:
                times[site, condition, state] += left
            states[site, node] = state
