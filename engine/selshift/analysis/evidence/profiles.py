"""A site's amino-acid profiles in each condition, side by side."""

from dataclasses import dataclass

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.analysis.numbering import tip_counts
from selshift.data.painting import Condition
from selshift.detectors.registry import detector

OBSERVED = "Observed at the tips"


@dataclass(frozen=True, eq=False)
class Profiles:
    """The profiles of the conditions that have one, in the painting's order.

    Attributes:
        source: "Estimated by" a method, or `OBSERVED`.
        values: As (condition, amino acid).
        intervals: Their 95% limits, if the method gives them.
    """

    source: str
    conditions: tuple[Condition, ...]
    values: np.ndarray
    intervals: np.ndarray | None = None

    @property
    def entropies(self) -> np.ndarray:
        """In bits: 0 if one amino acid is tolerated, and 4.32 if all are alike."""
        logs = np.log2(np.where(self.values > 0, self.values, 1))
        return np.abs((self.values * logs).sum(axis=1))

    @property
    def differences(self) -> np.ndarray:
        """Each later profile minus the first."""
        return self.values[1:] - self.values[:1]


def site_profiles(analysis: Analysis, site: int, method: str | None = None) -> Profiles:
    """A method's estimates, or where it has none the frequencies at the tips."""
    conditions = analysis.dataset.painting.conditions
    if method is not None:
        result, found = analysis[method], detector(method)
        if result.profiles is not None and not np.isnan(result.profiles[site - 1]).all():
            # New names and colours apply, unless the conditions themselves have changed.
            if len(conditions) < result.profiles.shape[1] or analysis.staleness(found.name):
                conditions = analysis.runs[found.name].dataset.painting.conditions
            limits = result.profile_intervals
            return _estimated(
                f"Estimated by {found.title}",
                conditions,
                result.profiles[site - 1],
                None if limits is None else limits[site - 1],
            )
    counts = tip_counts(analysis.dataset, slice(site - 1, site))[0]
    with np.errstate(invalid="ignore"):
        return _estimated(OBSERVED, conditions, counts / counts.sum(axis=1, keepdims=True), None)


def _estimated(
    source: str, conditions: tuple[Condition, ...], values: np.ndarray, limits: np.ndarray | None
) -> Profiles:
    kept = np.flatnonzero(~np.isnan(values).any(axis=1))
    present = tuple(conditions[index] for index in kept)
    return Profiles(source, present, values[kept], None if limits is None else limits[kept])
