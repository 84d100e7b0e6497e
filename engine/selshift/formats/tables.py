"""Spreadsheets and delimited text, as rows of cells."""

import csv
import io
import re
from itertools import islice

from selshift.formats.files import MAX_SEQUENCES, InputFile, check_count, lines_of
from selshift.formats.states import is_measurement
from selshift.runtime.errors import SelShiftError

Table = list[list[str]]
Cell = tuple[int, int]

MAX_CELLS = 20_000_000

_DELIMITERS = "\t;,"  # A tie goes to the first, since a comma may be part of a number.
_SAMPLE_LINES = 200


def read_tables(file: InputFile) -> dict[str, Table]:
    """Each sheet by its name, with trimmed cells and no empty rows. Text is one unnamed sheet."""
    tables = _sheets(file.workbook) if file.workbook else {"": _delimited(file.text)}
    return {name: [row for row in table if any(row)] for name, table in tables.items()}


def _sheets(data: bytes) -> dict[str, Table]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        merges = b"opendocument" not in data[:100]  # calamine cannot list those of an .ods file.
        tables = {}
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
            _check_cells(sheet.height * sheet.width)
            tables[name] = [[_cell(value) for value in row] for row in sheet.to_python()]
            if merges and sheet.start:
                _fill_down(tables[name], sheet.start, sheet.merged_cell_ranges)
    except CalamineError as error:
        raise SelShiftError(
            f"The workbook cannot be read ({error}). Save it again as .xlsx or .csv."
        ) from None
    return tables


def _fill_down(table: Table, origin: Cell, merged: list[tuple[Cell, Cell]]) -> None:
    """A cell that is merged down several rows holds its value for each of them."""
    for (top, left), (bottom, _) in merged:
        column = left - origin[1]
        if top >= origin[0] and 0 <= column < len(table[0]):
            rows = table[top - origin[0] : bottom - origin[0] + 1]
            for row in rows:
                row[column] = rows[0][column]


def _cell(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _delimited(text: str) -> Table:
    check_count(text.count("\n") - 1, "rows")
    sample = list(islice(filter(str.strip, lines_of(text)), _SAMPLE_LINES))
    try:
        split = {mark: _rows_split(sample, mark) for mark in _DELIMITERS}
        delimiter = max(_DELIMITERS, key=split.__getitem__)
        if 2 * split[delimiter] < len(sample):
            return _blank_separated(text, sample)
        _check_cells(text.count(delimiter))
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        table = [[cell.strip() for cell in row] for row in rows]
    except csv.Error as error:
        raise SelShiftError(f"This is not a table that can be read ({error}).") from None
    for cell in (cell for row in table for cell in row if cell.count(delimiter) and "\n" in cell):
        if cell.count('"') == 0 and text.count('"') % 2:
            raise SelShiftError(f"A quotation mark before {cell[:30]!r} is never closed.")
    return table


def _rows_split(lines: list[str], delimiter: str) -> int:
    return sum(len(next(csv.reader([line], delimiter=delimiter))) > 1 for line in lines)


def _blank_separated(text: str, sample: list[str]) -> Table:
    """Columns parted by blanks, where a name may hold a blank too."""
    _check_cells(text.count(" ") - text.count("  "))
    lines = [line.strip() for line in islice(lines_of(text), MAX_SEQUENCES) if line.strip()]
    if 2 * sum('"' in line for line in sample) > len(sample):
        return list(csv.reader(lines, delimiter=" ", skipinitialspace=True))
    if 2 * sum("  " in line.strip() for line in sample) > len(sample):
        wide = [re.split(r"\s{2,}", line) for line in lines]
        return [cells if len(cells) > 1 else cells[0].rsplit(None, 1) for cells in wide]
    last_words = [line.split()[-1] for line in sample]
    if len(set(last_words)) == len(sample) and not is_measurement(last_words[-1]):
        return [[line] for line in lines]  # States repeat, so this is a list of names.
    if 2 * sum("_" in line.split()[0] for line in sample) > len(sample):
        return [line.split() for line in lines]
    return [line.rsplit(None, 1) for line in lines]


def _check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise SelShiftError(f"The table has more than {MAX_CELLS:,} cells, which is the limit.")
