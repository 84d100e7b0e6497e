"""Pelican: a likelihood-ratio test of one amino-acid profile against one for each condition."""

import numpy as np

from selshift.data.dataset import Dataset
from selshift.detectors.interface import Detector, MethodResult, Options
from selshift.detectors.site_test import DUCHEMIN_2023, SITE_TEST_COLUMNS, SiteDesign
from selshift.models.amino_acid import amino_acid_model
from selshift.runtime.job import Job


def _run(dataset: Dataset, options: Options, job: Job) -> MethodResult:
    return compare_profiles(dataset, "WAG", job)


def compare_profiles(
    dataset: Dataset, matrix: str, job: Job, fastest: float | None = None
) -> MethodResult:
    """The test itself, which TDG09 shares. `fit_profiles` explains `fastest`."""
    from selshift.likelihood.profiles.fit import fit_profiles

    alignment, design = dataset.alignment, SiteDesign.of_branches(dataset)
    tested = design.tested
    null, alt = np.zeros((2, alignment.num_sites))
    profiles = np.zeros(design.counts.shape)
    null[tested], alt[tested], profiles[tested] = fit_profiles(
        dataset.tree,
        dataset.painting.branches,
        alignment.alphabet.amino_acid_sets[alignment.tokens[:, tested]],
        design.counts[tested],
        amino_acid_model(matrix).exchangeabilities,
        job,
        fastest,
    )
    return design.result(null, alt, profiles)


PELICAN = Detector(
    name="pelican",
    title="Pelican",
    summary=(
        "Asks at each variable site whether a separate amino-acid profile for each condition fits "
        "the tree better than one. It is the best published profile method; its p-values are "
        "usually cautious, and biased gene conversion misleads it."
    ),
    citation=DUCHEMIN_2023,
    columns=SITE_TEST_COLUMNS,
    run=_run,
)
