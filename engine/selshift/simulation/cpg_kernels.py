"""Gillespie's algorithm on a whole sequence, in which a codon's rates depend on its neighbours."""

import math

import numpy as np

from selshift.runtime.compiler import kernel, subkernel


@subkernel
def _context(sequence: np.ndarray, site: int, signals: np.ndarray) -> int:
    before = signals[sequence[site - 1]] & 1 if site > 0 else 0
    after = signals[sequence[site + 1]] & 2 if site + 1 < len(sequence) else 0
    return before + after


@kernel
def evolve_branch(
    sequence: np.ndarray,
    length: float,
    signals: np.ndarray,
    firsts: np.ndarray,
    targets: np.ndarray,
    rates: np.ndarray,
    factors: np.ndarray,
    leaving: np.ndarray,
    regimes: np.ndarray,
    site_rates: np.ndarray,
    rng: np.random.Generator,
    sums: np.ndarray,
    counts: np.ndarray,
    times: np.ndarray,
) -> None:
    """Change `sequence` in place, and add to `counts` and `times` unless they are empty.

    `signals` is the context that each codon gives its neighbours. `sums` is a binary heap of
    partial sums, whose second half holds the sites' rates.
    """
    size, record = len(sequence), len(counts) > 0
    # A site is credited with all the time that is left, and repays it when it or a neighbour moves.
    for site in range(size):
        context = _context(sequence, site, signals)
        sums[size + site] = site_rates[site] * leaving[regimes[site], sequence[site], context]
        if record:
            times[site, context, sequence[site]] += site_rates[site] * length
    for node in range(size - 1, 0, -1):
        sums[node] = sums[2 * node] + sums[2 * node + 1]

    left = length
    while True:
        left += math.log(1.0 - rng.random()) / sums[1]
        if not left > 0:
            return
        node, share = 1, rng.random() * sums[1]
        while node < size:
            node *= 2
            if share >= sums[node]:
                share -= sums[node]
                node += 1
        site = node - size
        state, regime = sequence[site], regimes[site]
        context = _context(sequence, site, signals)
        change, share = firsts[state], rng.random() * leaving[regime, state, context]
        while change + 1 < firsts[state + 1]:
            share -= rates[regime, change] * factors[context, change]
            if share < 0:
                break
            change += 1

        first, last = max(site - 1, 0), min(site + 2, size)
        if record:
            counts[site, change] += 1
            for near in range(first, last):
                context = _context(sequence, near, signals)
                times[near, context, sequence[near]] -= site_rates[near] * left
        sequence[site] = targets[change]
        for near in range(first, last):
            context = _context(sequence, near, signals)
            if record:
                times[near, context, sequence[near]] += site_rates[near] * left
            node = size + near
            rate = site_rates[near] * leaving[regimes[near], sequence[near], context]
            if rate != sums[node]:
                sums[node] = rate
                while node > 1:
                    node //= 2
                    sums[node] = sums[2 * node] + sums[2 * node + 1]
