"""The site table as an Excel workbook, with a sheet that explains its columns."""

import io
import math
from collections.abc import Iterable, Sequence
from typing import Any

import xlsxwriter

from selshift.analysis.analysis import Analysis
from selshift.detectors.registry import DETECTORS
from selshift.report.methods_text import methods_text
from selshift.report.robustness import comparison_of, record_rows, site_matrix
from selshift.report.table import site_table
from selshift.runtime.errors import SelShiftError

_MAX_ROWS = 2**20 - 1
_NUMBER_FORMATS = {"probability": "[<0.001]0.0E+00;0.000", "number": "0.00"}


def workbook_bytes(analysis: Analysis) -> bytes:
    table, content = site_table(analysis), io.BytesIO()
    if table.num_rows > _MAX_ROWS:
        raise SelShiftError(f"Excel holds {_MAX_ROWS:,} sites at most. Export a .tsv file instead.")
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True, "bottom": 1})
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})

        sheet = book.add_worksheet("Sites")
        for index, column in enumerate(table.columns):
            style = book.add_format({"num_format": _NUMBER_FORMATS.get(column.kind, "General")})
            sheet.set_column(index, index, len(column.header) + 5, style)
        rows = zip(*(column.cells() for column in table.columns), strict=True)
        _fill(sheet, [column.header for column in table.columns], rows, bold)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, table.num_rows, len(table.columns) - 1)

        sheet = book.add_worksheet("Columns")
        sheet.set_column(0, 1, 30, wrapped)
        sheet.set_column(2, 2, 100, wrapped)
        legend = ((c.header, c.full_title, c.description) for c in table.columns)
        _fill(sheet, ["Column", "Title", "Meaning"], legend, bold)

        if any(run.result.tables for run in analysis.runs.values()):
            _add_gene_tables(book.add_worksheet("Gene"), analysis, bold)
        if analysis.comparison and analysis.comparison.methods:
            _add_comparison(book, analysis, bold)
        if analysis.runs:
            sheet, text = book.add_worksheet("Methods"), methods_text(analysis)
            sheet.set_column(0, 0, 130, wrapped)
            references = ([f"[{n}] {reference}"] for n, reference in enumerate(text.references, 1))
            _fill(sheet, ["Methods"], [[text.paragraph], *references], bold)
    return content.getvalue()


def _add_comparison(book: Any, analysis: Analysis, bold: Any) -> None:
    sheet = book.add_worksheet("Trees")
    sheet.set_column(0, 30, 20)
    _fill(sheet, *record_rows(analysis), bold)
    comparison = comparison_of(analysis)
    for method in comparison.methods:
        sheet, matrix = (
            book.add_worksheet(f"{DETECTORS[method].title} by tree"),
            site_matrix(analysis, method),
        )
        sheet.set_column(0, len(comparison.trees) + 1, 20)
        header = [
            "site",
            "found by",
            *(f"{matrix.quantity}, {each.name}" for each in comparison.trees),
        ]
        columns = matrix.sites.tolist(), matrix.found_by.tolist(), *matrix.values.T.tolist()
        rows = ([v if v == v else None for v in row] for row in zip(*columns, strict=True))
        _fill(sheet, header, rows, bold)


def _add_gene_tables(sheet: Any, analysis: Analysis, bold: Any) -> None:
    sheet.set_column(0, 20, 20)
    top = 0
    for method, run in analysis.runs.items():
        for table in run.result.tables:
            _put(sheet, top, 0, f"{DETECTORS[method].title}: {table.title}")
            _fill(sheet, table.header, table.rows, bold, top + 1)
            top += len(table.rows) + 3


def _fill(
    sheet: Any, header: Sequence[str], rows: Iterable[Sequence[Any]], bold: Any, top: int = 0
) -> None:
    for column, title in enumerate(header):
        _put(sheet, top, column, title, bold)
    for row, values in enumerate(rows, top + 1):
        for column, value in enumerate(values):
            _put(sheet, row, column, value)


def _put(sheet: Any, row: int, column: int, value: Any, *style: Any) -> None:
    """Each type by its own call: `write` would turn text into formulas and links."""
    if isinstance(value, int | float) and math.isfinite(value):
        sheet.write_number(row, column, value, *style)
    elif value is None:
        pass  # Excel sorts an empty cell last, and NA first.
    elif str(value).startswith("<r>"):  # XlsxWriter would pass this on as its own markup.
        sheet.write_rich_string(row, column, "<", "r", value[2:], *style)
    else:
        sheet.write_string(row, column, str(value), *style)
