"""Pelican: a likelihood-ratio test of one amino-acid profile against one for each condition."""

from dataclasses import replace

import numpy as np

from selshift.data.dataset import Dataset
from selshift.data.gradient import Gradient
from selshift.detectors.interface import Column, Detector, MethodResult, Options
from selshift.detectors.site_test import DUCHEMIN_2023, SITE_TEST_COLUMNS, SiteDesign
from selshift.models.amino_acid import amino_acid_model
from selshift.runtime.job import Job


def _run(dataset: Dataset, options: Options, job: Job) -> MethodResult:
    if dataset.gradient:
        return _follow_sigmoid(dataset, dataset.gradient, job)
    return compare_profiles(dataset, "WAG", job)


def compare_profiles(
    dataset: Dataset, matrix: str, job: Job, fastest: float | None = None
) -> MethodResult:
    """The test itself, which TDG09 shares. `fit_profiles` explains `fastest`."""
    design = SiteDesign.of_branches(dataset)
    null, alt, profiles, _ = _fit(dataset, design, dataset.painting.branches, matrix, job, fastest)
    return design.result(null, alt, profiles)


def _follow_sigmoid(dataset: Dataset, gradient: Gradient, job: Job) -> MethodResult:
    design, (groups, means) = SiteDesign.of_tips(dataset), gradient.levels
    centre, spread = gradient.known.mean(), gradient.known.std()
    levels = (means - centre) / spread
    null, alt, profiles, shapes = _fit(dataset, design, groups, "WAG", job, levels=levels)
    result = design.result(null, alt, profiles, extra_df=2)
    midpoints, slopes = np.where(design.tested, shapes.T, np.nan)
    measured = gradient.trait.measured
    return replace(
        result,
        columns={
            **result.columns,
            "midpoint": measured(centre + spread * midpoints),
            "slope": slopes / spread,
        },
        gene={"profiles_at": measured(means[[0, -1]]).tolist()},
    )


def _fit(
    dataset: Dataset,
    design: SiteDesign,
    conditions: np.ndarray,
    matrix: str,
    job: Job,
    fastest: float | None = None,
    levels: np.ndarray | None = None,
) -> list[np.ndarray]:
    """What `fit_profiles` gives, with zeros at the untested sites."""
    from selshift.likelihood.profiles.fit import fit_profiles

    alignment, tested = dataset.alignment, design.tested
    fits = fit_profiles(
        dataset.tree,
        conditions,
        alignment.alphabet.amino_acid_sets[alignment.tokens[:, tested]],
        design.counts[tested],
        amino_acid_model(matrix).exchangeabilities,
        job,
        fastest,
        levels,
    )
    everywhere = [np.zeros((len(tested), *values.shape[1:])) for values in fits]
    for whole, values in zip(everywhere, fits, strict=True):
        whole[tested] = values
    return everywhere


_SIGMOID_COLUMNS = (
    Column(
        "midpoint",
        "midpoint",
        "The value of a continuous trait at which the preferences change fastest.",
        detail=True,
    ),
    Column(
        "slope",
        "slope",
        "The sigmoid's steepness, for each unit of the trait or, on a log scale, factor of ten.",
        detail=True,
    ),
)


PELICAN = Detector(
    name="pelican",
    title="Pelican",
    summary=(
        "Asks at each variable site whether a separate amino-acid profile for each condition fits "
        "the tree better than one. It is the best published profile method; its p-values are "
        "usually cautious, and biased gene conversion misleads it."
    ),
    citation=DUCHEMIN_2023,
    columns=(*SITE_TEST_COLUMNS, *_SIGMOID_COLUMNS),
    run=_run,
    takes_continuous=True,
)
