"""What is believed of a site's fitnesses and rate before its history is seen."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from selshift.likelihood.evidence import Gaussian
from selshift.models.preferences import cat_profiles

# The standard deviation of fitness among residues, from nearly neutral to very strict.
SCALES = np.array([0.3, 1.2, 2.6, 4.5, 7.5, 13.0])
SMALL_SHIFT = 2.5
LOOSE_SCALE = 4.0  # Serves any site, where one scale must do.
# The advantage of any new residue: none, and mild or strong persistent positive selection.
PPS = np.array([0.0, 2.0, 8.0])
_CHEMISTRY = 0.5


@cache
def residue_covariance() -> np.ndarray:
    """Fitnesses of like residues go together as in the C60 profiles, and have variance 1."""
    logs = np.log(cat_profiles("C60").profiles)
    covariance = np.cov((logs - logs.mean(axis=1, keepdims=True)).T)
    covariance /= covariance.diagonal().mean()
    return _CHEMISTRY * covariance + (1 - _CHEMISTRY) * np.eye(len(covariance))


@dataclass(frozen=True, eq=False)
class Prior:
    """A mixture of Gaussians over `SCALES`, with a log-normal non-synonymous rate.

    Attributes:
        weights: Of each scale.
        rate_mean: Of the logarithm of the rate, and likewise `rate_deviation`.
    """

    weights: np.ndarray
    rate_mean: float
    rate_deviation: float

    @classmethod
    def guess(cls) -> "Prior":
        return cls(np.full(len(SCALES), 1 / len(SCALES)), 0.0, 0.5)

    @cached_property
    def singles(self) -> list[Gaussian]:
        return [self.single(scale) for scale in SCALES]

    @cached_property
    def nudges(self) -> list[Gaussian]:
        return [self.nudged(scale) for scale in SCALES]

    def single(self, scale: float) -> Gaussian:
        """One fitness vector."""
        return self._with_rate(scale**2 * residue_covariance())

    def redrawn(self, scale: float, other_scale: float) -> Gaussian:
        """Two unrelated vectors."""
        return self._with_rate(np.kron(np.diag([scale, other_scale]) ** 2, residue_covariance()))

    def nudged(self, scale: float, shift: float = SMALL_SHIFT) -> Gaussian:
        """A vector, and the same with a change in each fitness."""
        shared = residue_covariance() * scale**2
        moved = shared + np.eye(len(shared)) * shift**2
        return self._with_rate(np.block([[shared, shared], [shared, moved]]))

    def _with_rate(self, covariance: np.ndarray) -> Gaussian:
        size = len(covariance)
        whole = np.zeros((size + 1, size + 1))
        whole[:size, :size], whole[size, size] = covariance, self.rate_deviation**2
        return Gaussian.of(np.r_[np.zeros(size), self.rate_mean], whole)
