"""Tables as tab- or comma-separated text."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from selshift.report.table import MISSING, SiteTable
from selshift.report.text import one_line

_FORMULA_STARTS = ("=", "+", "-", "@")


def delimited(header: Sequence[str], rows: Iterable[Sequence[Any]], separator: str = "\t") -> str:
    """One line a row, with every digit of each number, and NA for None and NaN."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def table_text(table: SiteTable, separator: str = "\t") -> str:
    rows = zip(*(column.cells() for column in table.columns), strict=True)
    return delimited([column.header for column in table.columns], rows, separator)


def plain_text(text: str) -> str:
    """Text on one line, which a spreadsheet will not take for a formula."""
    line = one_line(text)
    return "'" + line if line.startswith(_FORMULA_STARTS) else line


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return plain_text(value)
    return MISSING if value is None or value != value else value
