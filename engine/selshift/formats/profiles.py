"""Tables of amino-acid preferences: a column for each amino acid, a row for each profile."""

import numpy as np

from selshift.data.genetic_code import AMINO_ACIDS
from selshift.data.notice import listed
from selshift.formats.files import InputFile, excerpt
from selshift.formats.tables import Table, read_tables
from selshift.runtime.errors import SelShiftError


def profile_weights(file: InputFile) -> np.ndarray:
    """The numbers as (profile, amino acid). Other columns, such as the site, are ignored."""
    tables = [[_cells(row) for row in table] for table in read_tables(file).values()]
    # The amino acids may as well run down the first column.
    tables += [[list(row) for row in zip(*table, strict=False)] for table in tables]
    best: list[str] = []
    for table in tables:
        for index, row in enumerate(table[:50]):
            header = _letters(row)
            if set(AMINO_ACIDS) <= set(header):
                return _numbers(header, [r for r in table[index + 1 :] if r[0][:1] != "#"])
            best = max(best, header, key=lambda letters: len(set(letters) & set(AMINO_ACIDS)))
    absent = [letter for letter in AMINO_ACIDS if letter not in best]
    if len(absent) < len(AMINO_ACIDS) // 2:
        raise SelShiftError(f"There is no column for {listed(absent)}; profiles need all 20.")
    raise SelShiftError(
        "Profiles need a header that names the 20 amino acids, such as A, C, D or Ala, Cys, Asp."
    )


def _cells(row: list[str]) -> list[str]:
    return row if len(row) >= len(AMINO_ACIDS) else " ".join(row).split()


def _letters(row: list[str]) -> list[str]:
    """A header's cells, with amino acids as one letter. dms_tools writes `# … PI_A PI_C`."""
    from Bio.Data.IUPACData import protein_letters_3to1

    names = [cell.upper().lstrip("# ").removeprefix("PI_") for cell in row[row[:1] == ["#"] :]]
    return [protein_letters_3to1.get(name.title(), name) for name in names]


def _numbers(header: list[str], rows: Table) -> np.ndarray:
    if repeated := [letter for letter in AMINO_ACIDS if header.count(letter) > 1]:
        raise SelShiftError(f"There is more than one column for {listed(repeated)}.")
    if not rows:
        raise SelShiftError("There is a header, but no profile under it.")
    if all(len(row) == len(header) + 1 and row[-1] for row in rows):  # R's row names.
        header = ["", *header]
    columns = [header.index(letter) for letter in AMINO_ACIDS]
    weights = np.empty((len(rows), len(AMINO_ACIDS)))
    for index, row in enumerate(rows):
        if len(row) <= max(columns) or any(row[len(header) :]):
            raise SelShiftError(
                f"Profile {index + 1} has {len(row)} cells, and the header has {len(header)}."
            )
        for position, column in enumerate(columns):
            try:
                weights[index, position] = float(row[column].replace(",", "."))
            except ValueError:
                raise SelShiftError(
                    f"Profile {index + 1} has {excerpt(row[column])} for "
                    f"{AMINO_ACIDS[position]}, which is not a number."
                ) from None
    return weights
