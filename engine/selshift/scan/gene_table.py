"""The table of genes, described as `report.table` describes sites, for screens."""

import numpy as np
import pyarrow as pa

from selshift.detectors.interface import Column
from selshift.detectors.registry import DETECTORS
from selshift.report.table import SiteColumn, SiteTable
from selshift.scan.columns import FACTS, NAMING, STATISTICS, as_floats


def gene_table(genes: pa.Table) -> SiteTable:
    """Row i is row i of `genes`."""
    described: dict[str, tuple[Column, str]] = {c.key: (c, "") for c in NAMING + FACTS}
    for name, detector in DETECTORS.items():
        described |= {f"{detector.key}_{column.key}": (column, name) for column in STATISTICS}
    columns = []
    for header in (header for header in genes.column_names if header in described):
        (about, method), cells = described[header], genes[header]
        is_text = about.kind == "text"
        values = np.array(cells.fill_null("").to_pylist(), object) if is_text else as_floats(cells)
        detail, take = about.detail, values.__getitem__
        if method and not _has_p(genes, method):
            detail = about.kind == "probability" or (detail and about.key != "score")
        columns.append(
            SiteColumn(header, about.title, about.description, about.kind, take, detail, method)
        )
    return SiteTable(tuple(columns))


def _has_p(genes: pa.Table, method: str) -> bool:
    return bool(genes[f"{DETECTORS[method].key}_p"].null_count < len(genes))
