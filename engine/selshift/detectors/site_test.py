"""The likelihood-ratio test of one profile against a profile for each condition, site by site."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from selshift.data.dataset import Dataset
from selshift.detectors.columns import LNL_ALT, LNL_NULL, P_CALIBRATED, Q_CALIBRATED, P, Q
from selshift.detectors.interface import Column, MethodResult
from selshift.detectors.statistics import benjamini_hochberg, log_chi_square_tail

DUCHEMIN_2023 = (
    "Duchemin L, Lanore V, Veber P, Boussau B (2023). Evaluation of methods to detect shifts "
    "in directional selection at the genome scale. Mol Biol Evol 40(2):msac247."
)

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
        "Degrees of freedom: (conditions with data − 1) × (amino acids seen − 1). "
        "A sigmoid has amino acids seen + 1.",
        "count",
        detail=True,
    ),
)


@dataclass(frozen=True, eq=False)
class SiteDesign:
    """What there is to test at each site.

    Attributes:
        counts: Certain residues at the tips, as (site, condition, amino acid).
        fitted: Whether the site's data bear on a condition's profile, as (site, condition).
        observed: Whether they do so directly. A site needs two such conditions to be tested.
    """

    counts: np.ndarray
    fitted: np.ndarray
    observed: np.ndarray

    @classmethod
    def of_tips(cls, dataset: Dataset) -> "SiteDesign":
        """For a method that sees only the tips."""
        counts = dataset.alignment.residue_counts(
            dataset.tip_conditions, dataset.painting.num_conditions
        )
        observed = counts.sum(axis=2) > 0
        return cls(counts, observed, observed)

    @classmethod
    def of_branches(cls, dataset: Dataset) -> "SiteDesign":
        """For a method on the tree, where a residue bears on every branch above it.

        A condition with no tip of its own, such as a stem, is observed through those below it.
        """
        tree, painting, alignment = dataset.tree, dataset.painting, dataset.alignment
        at_tips = cls.of_tips(dataset)
        below = np.zeros((painting.num_conditions, tree.num_tips), bool)
        for node in 0, *painting.transitions(tree):
            below[painting.branches[node], tree.rows(node)] = True
        fitted = at_tips.fitted.copy()
        for condition, rows in enumerate(below):
            doubtful = np.flatnonzero(~fitted[:, condition])
            tokens = alignment.tokens[np.ix_(rows, doubtful)]
            fitted[doubtful, condition] = (alignment.alphabet.residues[tokens] >= 0).any(axis=0)
        has_tips = np.bincount(dataset.tip_conditions, minlength=painting.num_conditions) > 0
        return cls(at_tips.counts, fitted, np.where(has_tips, at_tips.observed, fitted))

    @cached_property
    def num_residues(self) -> np.ndarray:
        return self.counts.any(axis=1).sum(axis=1)

    @cached_property
    def tested(self) -> np.ndarray:
        return (self.num_residues > 1) & (self.observed.sum(axis=1) > 1)

    @property
    def lacks(self) -> np.ndarray:
        """Why a site has too little data for any method to compare conditions, or ""."""
        reasons = ["no residues", "residues in one condition only"]
        return np.select([self.num_residues == 0, self.observed.sum(axis=1) < 2], reasons, "")

    @property
    def reasons(self) -> np.ndarray:
        """Why a site is not `tested`, or ""."""
        return np.where(self.num_residues == 1, "invariant", self.lacks)

    def result(
        self, null: np.ndarray, alt: np.ndarray, profiles: np.ndarray, extra_df: int = 0
    ) -> MethodResult:
        """The test's result, from log-likelihoods and profiles over all sites."""
        tested, num_residues = self.tested, self.num_residues
        df = (self.fitted.sum(axis=1) - 1) * (num_residues - 1) + extra_df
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
            untested=self.reasons,
            profiles=np.where((tested[:, None] & self.observed)[:, :, None], profiles, np.nan),
        )
