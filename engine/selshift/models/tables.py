"""Published tables of exchangeabilities and frequencies."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from selshift.data.arrays import frozen


class RateTable(NamedTuple):
    """In the order of `NUCLEOTIDES`, of `AMINO_ACIDS`, or of a genetic code's sense codons."""

    exchangeabilities: np.ndarray
    frequencies: np.ndarray


def table_lines(name: str) -> list[str]:
    """A shipped table, without its header."""
    text = (files("selshift_resources") / "models" / f"{name.lower()}.tsv").read_text("ascii")
    return text.splitlines()[1:]


@cache
def rate_table(name: str) -> RateTable:
    table = np.loadtxt(table_lines(name))
    return RateTable(frozen(table[:-1]), frozen(table[-1] / table[-1].sum()))
