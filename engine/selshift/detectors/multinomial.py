"""Multinomial: compare residue counts between conditions, ignoring the tree."""

import numpy as np

from selshift.data.dataset import Dataset
from selshift.detectors.interface import Detector, MethodResult, Options
from selshift.detectors.site_test import DUCHEMIN_2023, SITE_TEST_COLUMNS, SiteDesign
from selshift.runtime.job import Job


def _run(dataset: Dataset, options: Options, job: Job) -> MethodResult:
    design = SiteDesign.of_tips(dataset)
    null, _ = _fit(design.counts.sum(axis=1, keepdims=True))
    alt, profiles = _fit(design.counts)
    return design.result(null, alt, profiles)


def _fit(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    profiles = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
    return (counts * np.log(np.where(counts > 0, profiles, 1))).sum(axis=(1, 2)), profiles


def _objection(dataset: Dataset) -> str | None:
    conditions = dataset.tip_conditions
    if len(np.unique(conditions[conditions >= 0])) < 2:
        return "Multinomial compares tips, and every tip is in the same condition."
    return None


MULTINOMIAL = Detector(
    name="multinomial",
    title="Multinomial",
    summary=(
        "Compares the amino acids at the tips of each condition, ignoring the tree. It is instant, "
        "but takes shared ancestry for evidence, so use it only as a first look."
    ),
    citation=DUCHEMIN_2023,
    columns=SITE_TEST_COLUMNS,
    run=_run,
    objection=_objection,
    uses_ancestors=False,
)
