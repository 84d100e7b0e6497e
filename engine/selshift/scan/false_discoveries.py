"""Benjamini and Hochberg's q-values for more p-values than should be in memory at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np

# The leading bits of a positive float rise with it, and part each power of two into 256 bins.
_SHIFT = 44
_BINS = (int(np.float64(1).view(np.int64)) >> _SHIFT) + 1


@dataclass(frozen=True, eq=False)
class QValues:
    """q as a step function of p. Steps are few, except among the discoveries."""

    ends: np.ndarray
    levels: np.ndarray

    def __call__(self, p: np.ndarray) -> np.ndarray:
        """Of p-values from the family. NaN stays."""
        return np.r_[self.levels, np.nan][np.searchsorted(self.ends, p)]


class Family:
    """Keeps p-values in a file, and sorts one range of values at a time."""

    def __init__(self, file: IO[bytes], most_in_memory: int = 2**21) -> None:
        self._file, self._most = file, most_in_memory
        self.size = 0

    def add(self, p: np.ndarray) -> None:
        self._file.write(np.abs(p, dtype=float).clip(0, 1).tobytes())
        self.size += len(p)

    def q_values(self) -> QValues:
        counts = np.zeros(_BINS, np.int64)
        for p in self._chunks():
            counts += np.bincount(_bins(p), minlength=_BINS)
        below = np.cumsum(counts) - counts
        ranges = below // self._most
        ends, levels, least = [np.zeros(0)], [np.zeros(0)], np.inf
        for index in np.unique(ranges[counts > 0])[::-1]:
            inside = ranges == index
            values, repeats = self._distinct(inside)
            ranks = below[inside.argmax()] + np.cumsum(repeats)
            q = np.minimum.accumulate(np.r_[least, (values * self.size / ranks)[::-1]])
            steps = np.flatnonzero(np.diff(q) < 0)
            ends.append(values[::-1][steps])
            levels.append(q[steps + 1])
            least = q[-1]
        return QValues(np.concatenate(ends)[::-1], np.concatenate(levels)[::-1])

    def _distinct(self, bins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Ties are counted chunk by chunk, since a prefilter leaves millions at 1."""
        parts = [np.unique(p[bins[_bins(p)]], return_counts=True) for p in self._chunks()]
        values, repeats = map(np.concatenate, zip(*parts, strict=True))
        distinct, places = np.unique(values, return_inverse=True)
        return distinct, np.bincount(places, repeats)

    def _chunks(self) -> Iterator[np.ndarray]:
        self._file.seek(0)
        while chunk := self._file.read(8 * self._most):
            yield np.frombuffer(chunk)


def _bins(p: np.ndarray) -> np.ndarray:
    return p.view(np.int64) >> _SHIFT


def simes(p: np.ndarray) -> float:
    """The p-value that any of these tests rejects, however many there are (Simes 1986)."""
    return float((np.sort(p) * len(p) / np.arange(1, len(p) + 1)).min()) if len(p) else np.nan
