"""What changed at a site, in words."""

import numpy as np

from selshift.data.genetic_code import AMINO_ACIDS, GeneticCode

_BROADER = 2.0  # How many times more residues a profile must allow, in effect.
_STILL_ALLOWED = 0.5  # Of the typical preference in the broader profile.
_LEAST_MOVE = 0.05
_MOST_NAMED = 3
_GC_WARD = 0.25  # G or C bases gained per codon.


def kinds_of_change(before: np.ndarray, after: np.ndarray, neutral: np.ndarray) -> np.ndarray:
    """From preferences as (site, amino acid).

    Args:
        neutral: The probabilities that the site was nearly neutral before and after, as (site, 2).
    """
    return np.select(
        [
            neutral[:, 1] > 0.5,
            neutral[:, 0] > 0.5,
            _broadened(before, after),
            _broadened(after, before),
        ],
        ["relaxation", "intensification"] * 2,
        "direction",
    )


def gainers(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The residues whose preference rose most, such as "SA", greatest first."""
    gains = after - before
    order = np.argsort(-gains, axis=1)[:, :_MOST_NAMED]
    top = np.take_along_axis(gains, order, axis=1)
    named = top > np.maximum(_LEAST_MOVE, top[:, :1] / 4)
    letters = np.where(named, np.array(list(AMINO_ACIDS))[order], "")
    return np.array(["".join(row) for row in letters.tolist()], str)


def towards_gc(code: GeneticCode, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Whether the residues that gained have codons richer in G and C than those that lost."""
    of_codons = np.isin(code.bases, (1, 2)).sum(axis=1)
    content = np.bincount(code.amino_acids, of_codons) / np.bincount(code.amino_acids)
    return (after - before) @ content > _GC_WARD


def _broadened(narrow: np.ndarray, broad: np.ndarray) -> np.ndarray:
    """Whether a profile allows many more residues than another, and still allows its favourite."""
    few, many = (np.exp(-(each * np.log(each)).sum(axis=1)) for each in (narrow, broad))
    favourite = broad[np.arange(len(broad)), narrow.argmax(axis=1)]
    return (many > _BROADER * few) & (favourite * many > _STILL_ALLOWED)
