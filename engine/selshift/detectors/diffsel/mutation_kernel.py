"""Metropolis moves of the mutation matrix and the tree's length, given every site's history.

A point is ten logarithms: the expected mutations of a base on the whole tree between each pair of
bases, and unit exponentials whose shares are the base frequencies. The history leaves these
nearly independent, which exchangeabilities, frequencies and length are not.
"""

import math

import numpy as np

from selshift.runtime.compiler import kernel, subkernel

PAIRS = np.array([[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]])
# Lengths are exponential, and their rate is exponential with this rate.
HYPERPRIOR_RATE = 0.1
_SWEEPS = 6


@subkernel
def _log_density(
    point: np.ndarray, counts: np.ndarray, exposures: np.ndarray, roots: np.ndarray, branches: int
) -> float:
    """Without the sites' normalising constants. The lengths' rate is integrated out."""
    value = whole = length = exchange = 0.0
    for base in range(4):
        whole += math.exp(point[6 + base])
    for base in range(4):
        value += point[6 + base] + roots[base] * (point[6 + base] - math.log(whole))
    for pair in range(6):
        for end in range(2):
            source, target = PAIRS[pair, end], PAIRS[pair, 1 - end]
            log_rate = point[pair] - point[6 + source] + math.log(whole / 2)
            value += counts[source, target] * log_rate
            value -= exposures[source, target] * math.exp(log_rate)
        log_exchange = point[pair] - point[6 + PAIRS[pair, 0]] - point[6 + PAIRS[pair, 1]]
        value += log_exchange
        exchange += math.exp(log_exchange)
        length += math.exp(point[pair])
    value += branches * math.log(length) - (branches + 1) * math.log(length + HYPERPRIOR_RATE)
    return value - whole - 6 * math.log(exchange)


@subkernel
def _log_normalisers(
    point: np.ndarray, codons: np.ndarray, preferences: np.ndarray, neutral: np.ndarray
) -> float:
    """Σ ln Z over the sites, where Z makes the root's codon frequencies add up to 1."""
    whole = value = 0.0
    for base in range(4):
        whole += math.exp(point[6 + base])
    for residue in range(len(neutral)):
        neutral[residue] = 0
    for codon in range(len(codons)):
        logs = point[6 + codons[codon, 0]] + point[6 + codons[codon, 1]]
        neutral[codons[codon, 3]] += math.exp(logs + point[6 + codons[codon, 2]]) / whole**3
    for site in range(len(preferences)):
        total = 0.0
        for residue in range(len(neutral)):
            total += preferences[site, residue] * neutral[residue]
        value += math.log(total)
    return value


@kernel
def move_mutation(
    counts: np.ndarray,
    exposures: np.ndarray,
    roots: np.ndarray,
    branches: int,
    codons: np.ndarray,
    preferences: np.ndarray,
    rng: np.random.Generator,
    neutral: np.ndarray,
    point: np.ndarray,
) -> None:
    """Update `point`, a coordinate at a time.

    Args:
        counts, exposures: As (old base, new base); the latter for a tree of length 1.
        roots: How often each base is in the sites' root codons.
        codons: Each sense codon's three bases and its amino acid.
        preferences: At the root, as (site, amino acid).
        neutral: Scratch, for each amino acid.
    """
    density = _log_density(point, counts, exposures, roots, branches)
    normalisers = _log_normalisers(point, codons, preferences, neutral)
    for move in range(_SWEEPS * len(point)):
        index = move % len(point)
        if index < 6:
            source, target = PAIRS[index, 0], PAIRS[index, 1]
            information = counts[source, target] + counts[target, source]
        else:
            information = roots[index - 6] / 2
            for target in range(4):
                information += counts[index - 6, target] / 2
        old = point[index]
        point[index] += (rng.random() - 0.5) * 7 / math.sqrt(1 + information)
        new_density, new = _log_density(point, counts, exposures, roots, branches), normalisers
        if index >= 6:
            new = _log_normalisers(point, codons, preferences, neutral)
        if math.log(1 - rng.random()) < new_density - new - density + normalisers:
            density, normalisers = new_density, new
        else:
            point[index] = old
