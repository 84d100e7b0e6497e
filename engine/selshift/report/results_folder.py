"""The files that `selshift detect` leaves."""

from collections.abc import Mapping
from typing import Any

from selshift.analysis.analysis import Analysis
from selshift.analysis.storage import analysis_bytes
from selshift.analysis.strict_json import json_bytes
from selshift.report.delimited import table_text
from selshift.report.provenance import run_record
from selshift.report.robustness import comparison_files
from selshift.report.table import site_table
from selshift.runtime.files import PathLike, write_folder


def write_results(
    analysis: Analysis, folder: PathLike, options: Mapping[str, Any] | None = None
) -> None:
    """Write `sites.tsv`, `run.json` and `analysis.selshift`: all of them, or none.

    A comparison of trees adds `robustness.tsv`, `rivals.tsv`, `cbl.tsv` and `rivals.nhx`.

    Args:
        options: Further settings to record in `run.json`. Leave paths out: people share it.
    """
    contents = {
        "sites.tsv": table_text(site_table(analysis)).encode(),
        "run.json": json_bytes(run_record(analysis, options)),
        "analysis.selshift": analysis_bytes(analysis),
    }
    if analysis.comparison:
        contents |= {name: text.encode() for name, text in comparison_files(analysis).items()}
    write_folder(folder, contents)
