"""Amino-acid preference profiles: rows over `AMINO_ACIDS` that sum to 1."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from selshift.data.arrays import frozen
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.runtime.errors import SelShiftError

# A preference of zero would be a fitness of −∞, which a shift could leave a lineage in.
SMALLEST_PREFERENCE = 1e-6
MAX_PROFILES = 50_000


class ProfileMixture(NamedTuple):
    weights: np.ndarray
    profiles: np.ndarray


@cache
def cat_profiles(name: str) -> ProfileMixture:
    """`C10` or `C60`, of Le, Gascuel and Lartillot (2008)."""
    text = (files("selshift_resources") / "models" / f"{name.lower()}.tsv").read_text("ascii")
    table = np.loadtxt(text.splitlines(), skiprows=1)
    profiles = table[:, 1:] / table[:, 1:].sum(axis=1, keepdims=True)
    return ProfileMixture(frozen(table[:, 0]), frozen(profiles))


@cache
def measured_profiles() -> np.ndarray:
    """The 1,889 profiles from deep mutational scans that ship with SelShift."""
    text = (files("selshift_resources") / "profiles" / "measured.tsv").read_text("ascii")
    return as_profiles(np.loadtxt(text.splitlines(), skiprows=1, usecols=range(2, 22)))


def as_profiles(weights: ArrayLike) -> np.ndarray:
    """Check rows of weights, and scale each to sum to 1."""
    table = np.asarray(weights, float)
    if table.ndim != 2 or table.shape[1] != len(AMINO_ACIDS) or not len(table):
        raise SelShiftError(f"Profiles must be rows of 20 numbers, in the order {AMINO_ACIDS}.")
    if len(table) > MAX_PROFILES:
        raise SelShiftError(f"There are {len(table):,} profiles; the limit is {MAX_PROFILES:,}.")
    for row, column in np.argwhere(~np.isfinite(table) | (table < 0))[:1]:
        raise SelShiftError(
            f"Profile {row + 1} has {table[row, column]:g} for {AMINO_ACIDS[column]}. A preference "
            "is a number of zero or more, such as a frequency, and not its logarithm."
        )
    for row in np.flatnonzero(~table.any(axis=1))[:1]:
        raise SelShiftError(f"Profile {row + 1} is zero for every amino acid.")
    floored = np.maximum(table / table.sum(axis=1, keepdims=True), SMALLEST_PREFERENCE)
    return frozen(floored / floored.sum(axis=1, keepdims=True))
