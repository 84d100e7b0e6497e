"""Time-reversible rate matrices. Rows are sources, columns are targets, and rows sum to zero."""

import numpy as np

# A state that was never seen keeps a trace, since the symmetric form divides by frequencies.
_RAREST = 1e-9


def positive_frequencies(counts: np.ndarray) -> np.ndarray:
    """Shares along the last axis, none of them zero."""
    shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), _RAREST)
    shares = np.maximum(shares, _RAREST)
    return shares / shares.sum(axis=-1, keepdims=True)


def set_members(sets: np.ndarray, size: int) -> np.ndarray:
    """Bit masks as rows of booleans."""
    return (sets.astype(np.uint64)[:, None] >> np.arange(size, dtype=np.uint64)) & 1 == 1


def resolved_frequencies(members: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """State frequencies from the counts of cells, where a cell may stand for several states.

    `members` is (kind of cell, state). An ambiguous cell is shared out in proportion to the
    frequencies themselves, as in PAML.
    """
    telling = (counts > 0) & ~members.all(axis=1) & members.any(axis=1)
    members, counts = members[telling].astype(float), counts[telling]
    certain = members.sum(axis=1) == 1
    shares = positive_frequencies(counts[certain] @ members[certain])
    for _ in range(20):
        shares = positive_frequencies(shares * ((counts / (members @ shares)) @ members))
    return shares


def rate_matrix(exchangeabilities: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """The rate from i to j is exchangeability(i, j) × frequency(j). Both may be stacked."""
    rates = exchangeabilities * frequencies[..., None, :]
    diagonal = np.arange(rates.shape[-1])
    rates[..., diagonal, diagonal] -= rates.sum(axis=-1)
    return rates


def mean_rate(matrix: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """Substitutions per unit of time at equilibrium."""
    return -(np.diagonal(matrix, axis1=-2, axis2=-1) * frequencies).sum(axis=-1)


def normalised(matrix: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """The matrix at one substitution per unit of time."""
    return matrix / mean_rate(matrix, frequencies)[..., None, None]


def eigensystem(
    matrices: np.ndarray, frequencies: np.ndarray, padded: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Λ, U and U⁻¹ of each matrix U Λ U⁻¹ in a stack, with zeros up to `padded` states."""
    count, size = frequencies.shape
    root = np.sqrt(frequencies)[:, :, None]
    found, vectors = np.linalg.eigh(root * matrices / root.mT)
    values, (right, left) = np.zeros((count, padded)), np.zeros((2, count, padded, padded))
    values[:, :size] = np.minimum(found, 0)
    right[:, :size, :size], left[:, :size, :size] = vectors / root, (vectors * root).mT
    return values, right, left
