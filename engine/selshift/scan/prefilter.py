"""Fit only the sites at which Multinomial sees a difference."""

from dataclasses import replace

import numpy as np

from selshift.analysis.analysis import Run
from selshift.analysis.detection import run_methods
from selshift.data.dataset import Dataset
from selshift.detectors.interface import Options
from selshift.detectors.multinomial import MULTINOMIAL
from selshift.detectors.site_test import SiteDesign
from selshift.runtime.job import Job

# Such a site was tested, though not by this method, so it counts in corrections with p = 1.
FILTERED = "prefiltered"


def run_filtered(dataset: Dataset, method: str, options: Options, level: float, job: Job) -> Run:
    """A site test's run, without the sites whose Multinomial p is above `level`."""
    known, alignment = dataset.without_unknown_tips(), dataset.alignment
    filtered = MULTINOMIAL.run(known, {}, job).columns["p"] > level
    filtered &= SiteDesign.of_branches(known).tested
    tokens = np.where(filtered, alignment.alphabet.gap, alignment.tokens)
    blanked = replace(dataset, alignment=alignment.with_tokens(tokens))
    ((_, run),) = run_methods(blanked, method, options={method: options}, job=job)
    untested = np.where(filtered, FILTERED, run.result.untested)
    return replace(run, dataset=dataset, result=replace(run.result, untested=untested))
