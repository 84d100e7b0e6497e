"""The likelihood-ratio test of one profile against a profile for each condition, site by site."""

from dataclasses import dataclass

import numpy as np

from selshift.data.dataset import Dataset
from selshift.detectors.columns import LNL_ALT, LNL_NULL, P_CALIBRATED, Q_CALIBRATED, P, Q
from selshift.detectors.interface import Column, MethodResult
from selshift.detectors.statistics import benjamini_hochberg, log_chi_square_tail

SITE_TEST_COLUMNS = (
    Column("score", "Score", "−log₁₀ p: higher is stronger evidence of a shift.", detail=True),
    P,
    Q,
    P_CALIBRATED,
    Q_CALIBRATED,
    LNL_NULL,
    LNL_ALT,
    Column(
        "df",
        "df",
        "Degrees of freedom: (conditions with data − 1) × (amino acids seen − 1).",
        "count",
        detail=True,
    ),
)


@dataclass(frozen=True, eq=False)
class SiteDesign:
    """What there is to test at each site.

    Attributes:
        counts: Certain residues at the tips, as (site, condition, amino acid).
        informed: Whether the site has data that bear on a condition, as (site, condition).
    """

    counts: np.ndarray
    informed: np.ndarray

    @classmethod
    def of_tips(cls, dataset: Dataset) -> "SiteDesign":
        """A condition is informed where one of its own tips has a residue."""
        counts = dataset.alignment.residue_counts(
            dataset.tip_conditions, dataset.painting.num_conditions
        )
        return cls(counts, counts.sum(axis=2) > 0)

    @property
    def num_residues(self) -> np.ndarray:
        return self.counts.any(axis=1).sum(axis=1)

    @property
    def tested(self) -> np.ndarray:
        return (self.num_residues > 1) & (self.informed.sum(axis=1) > 1)

    def result(self, null: np.ndarray, alt: np.ndarray, profiles: np.ndarray) -> MethodResult:
        """The test's result, from log-likelihoods and profiles over all sites."""
        tested, num_residues = self.tested, self.num_residues
        df = (self.informed.sum(axis=1) - 1) * (num_residues - 1)
        null, alt, df = (np.where(tested, v, np.nan) for v in (null, np.maximum(alt, null), df))
        log_p = log_chi_square_tail(2 * (alt - null), df)
        p = np.exp(log_p)
        return MethodResult(
            columns={
                "score": np.abs(log_p) / np.log(10),
                "p": p,
                "q": benjamini_hochberg(p),
                "lnl_null": null,
                "lnl_alt": alt,
                "df": df,
            },
            untested=np.select(
                [num_residues == 0, num_residues == 1, ~tested],
                ["no residues", "invariant", "residues in one condition only"],
                "",
            ),
            profiles=np.where((tested[:, None] & self.informed)[:, :, None], profiles, np.nan),
        )
