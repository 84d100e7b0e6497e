"""The files that `selshift detect` leaves."""

from collections.abc import Mapping
from typing import Any

from selshift.analysis.analysis import Analysis
from selshift.analysis.storage import analysis_bytes
from selshift.data.notice import Notice
from selshift.report.choices import consistent
from selshift.report.delimited import table_text
from selshift.report.folders import write_run
from selshift.report.provenance import run_record
from selshift.report.robustness import comparison_files
from selshift.report.table import site_table
from selshift.runtime.files import PathLike

KIND, ANALYSIS_FILE = "analysis", "analysis.selshift"


def write_results(
    analysis: Analysis, folder: PathLike, options: Mapping[str, Any] | None = None
) -> list[Notice]:
    """Write `sites.tsv`, `run.json` and `analysis.selshift`, and return any warnings.

    A comparison of trees adds `robustness.tsv`, `rivals.tsv`, `cbl.tsv` and `rivals.nhx`.

    Args:
        options: Further settings to record in `run.json`. Leave paths out: people share it.
    """
    shown, notices = consistent(analysis, None)
    texts = {"sites.tsv": table_text(site_table(shown))}
    if shown.comparison and shown.comparison.methods:
        texts |= comparison_files(shown)
    contents = {name: text.encode() for name, text in texts.items()}
    contents[ANALYSIS_FILE] = analysis_bytes(analysis)
    return notices + write_run(folder, KIND, contents, run_record(shown, options))
