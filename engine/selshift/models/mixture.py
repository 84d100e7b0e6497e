"""What the whole-gene likelihood needs to know of a model.

Sites fall into classes, and a class may use another rate matrix on each branch. That covers
gamma rates, ω classes, the branch-site model, and profiles that change with a trait.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Mixture(NamedTuple):
    """A model at one value of its parameters. A derivative in these arrays has the same form.

    Attributes:
        matrices: Reversible rate matrices, as (matrix, source, target).
        frequencies: Their equilibria, as (matrix, state).
        weights: Each class's share of the sites.
        roots: The distribution of the root's state, as (class, state).
        speeds: A factor on the length of each branch, or one for all.
    """

    matrices: np.ndarray
    frequencies: np.ndarray
    weights: np.ndarray
    roots: np.ndarray
    speeds: np.ndarray

    @classmethod
    def at_equilibrium(
        cls,
        matrices: np.ndarray,
        frequencies: np.ndarray,
        weights: np.ndarray,
        speeds: np.ndarray | float = 1.0,
    ) -> "Mixture":
        """For matrices that share one equilibrium, from which the root is drawn."""
        of_matrices, roots = (np.tile(frequencies, (len(v), 1)) for v in (matrices, weights))
        return cls(matrices, of_matrices, weights, roots, np.asarray(speeds))


class Parameter(NamedTuple):
    """It is fitted as log(value + offset); an offset lets it reach a bound near zero quickly."""

    name: str
    start: float
    low: float
    high: float
    offset: float = 0.0


@dataclass(frozen=True, eq=False)
class Model:
    """A family of mixtures.

    Attributes:
        assignment: The matrix that a class uses on a branch, as (class, node); a single column
            stands for every node.
        build: The mixture for values of the parameters. It is differentiated by giving one value
            a tiny imaginary part, so it must carry complex numbers through.
    """

    parameters: tuple[Parameter, ...]
    assignment: np.ndarray
    build: Callable[[np.ndarray], Mixture]

    @property
    def start(self) -> np.ndarray:
        return np.array([parameter.start for parameter in self.parameters], float)

    def chain(self, values: np.ndarray, slopes: Mixture) -> np.ndarray:
        """A gradient in the parameters, from one in the mixture's arrays."""
        step = 1e-30  # Nothing is subtracted, so the result is exact (Squire and Trapp 1998).
        nudged = map(self.build, values + 1j * step * np.eye(len(values)))
        return np.array(
            [sum((a.imag * b).sum() for a, b in zip(m, slopes, strict=True)) / step for m in nudged]
        )
