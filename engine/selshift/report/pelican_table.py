"""Results in the layout of Pelican's `all_sites.tsv`, for scripts written around that program."""

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.analysis.detection import detect
from selshift.analysis.numbering import tip_counts
from selshift.detectors.multinomial import MULTINOMIAL
from selshift.report.delimited import delimited


def all_sites_text(analysis: Analysis) -> str:
    """Needs a run of Pelican. Multinomial is instant, so it is run here if it was not."""
    dataset, pelican = analysis.dataset, analysis["pelican"].columns
    counts = tip_counts(dataset).sum(axis=1)
    multinomial = np.full(len(counts), np.nan)
    if MULTINOMIAL.name in analysis.runs:
        multinomial = analysis[MULTINOMIAL.name].columns["p"]
    elif not MULTINOMIAL.refusal(dataset):
        multinomial = detect(dataset, MULTINOMIAL.name)[MULTINOMIAL.name].columns["p"]
    columns = {
        "site": np.arange(len(counts)) + 1,
        "nseq": counts.sum(axis=1),
        "naa": np.count_nonzero(counts, axis=1),
        "multinomial_pval": multinomial,
        "aagtr_pval": pelican["p"],
        "reduced_loglk": pelican["lnl_null"],
        "full_loglk": pelican["lnl_alt"],
    }
    rows = zip(*(values.tolist() for values in columns.values()), strict=True)
    return delimited(["alignment", *columns], ((dataset.title or "gene", *row) for row in rows))
