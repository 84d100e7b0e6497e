import numpy as np
import pytest
import xlsxwriter
from Bio.SeqUtils import seq3

from selshift.data.genetic_code import AMINO_ACIDS
from selshift.runtime.errors import SelShiftError
from selshift.simulation.files import read_profiles

PROFILES = np.random.default_rng(1).dirichlet([5] * 20, 3)
ROWS = [list(AMINO_ACIDS), *([repr(value) for value in row] for row in PROFILES.tolist())]


def text(rows, separator="\t", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def numbered(header):
    return [[*header, *ROWS[0]], *([str(i), *row] for i, row in enumerate(ROWS[1:], 1))]


def read(tmp_path, content):
    path = tmp_path / "prefs.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_profiles(path)


SAVED = {
    "tabs": text(ROWS),
    "phydms": text(numbered(["site"]), ","),
    "pandas": text(numbered([""]), ","),
    "R": text([[f'"{row[0]}"', *row[1:]] for row in numbered([])], " "),
    "blanks": text(ROWS, "   "),
    "European Excel": text(ROWS, ";", "\r\n").replace(".", ",").encode("utf-8-sig"),
    "UTF-16": text(ROWS).encode("utf-16"),
    "another order": text(row[::-1] for row in ROWS),
    "three letters": text([[seq3(letter).upper() for letter in AMINO_ACIDS], *ROWS[1:]]),
    "dms_tools": text(
        [["#", "POSITION", *(f"PI_{a}" for a in AMINO_ACIDS)], *numbered([])[1:]], " "
    ),
    "comments": "# Measured in 2020\n\n" + text(ROWS) + "\n# The end\n",
    "transposed": text(zip(*numbered(["site"]), strict=True)),
    "percent": text([ROWS[0], *([str(100 * value) for value in row] for row in PROFILES)]),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_is_read_however_it_was_saved(tmp_path, way):
    np.testing.assert_allclose(read(tmp_path, SAVED[way]), PROFILES)


def test_a_workbook_is_read(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "prefs.xlsx") as book:
        sheet = book.add_worksheet()
        for index, row in enumerate([AMINO_ACIDS, *PROFILES]):
            sheet.write_row(index, 0, list(row))
    np.testing.assert_allclose(read_profiles(tmp_path / "prefs.xlsx"), PROFILES)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (ROWS[1:], "need a header"),
        (ROWS[:1], "no profile"),
        ([row[:-1] for row in ROWS], "no column for Y"),
        ([[*row, row[0]] for row in ROWS], "more than one column for A"),
        ([*ROWS, ROWS[1][:12]], "Profile 4 has 12 cells"),
        ([*ROWS, [*ROWS[1], "1"]], "Profile 4 has 21 cells"),
        ([*ROWS, ["NA", *ROWS[1][1:]]], "Profile 4 has 'NA' for A"),
        ([*ROWS, ["", *ROWS[1][1:]]], "Profile 4 has '' for A"),
        ([*ROWS, ["nan", *ROWS[1][1:]]], "Profile 4 has nan for A"),
        ([*ROWS, ["-2"] * 20], "logarithm"),
        ([*ROWS, ["0"] * 20], "Profile 4 is zero"),
    ],
)
def test_a_malformed_table_is_refused_with_its_cause(tmp_path, rows, cause):
    with pytest.raises(SelShiftError, match=f"prefs.txt: .*{cause}"):
        read(tmp_path, text(rows))
