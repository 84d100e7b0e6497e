"""Empirical amino-acid models."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from selshift.data.arrays import frozen

AMINO_ACID_MODELS = ("WAG", "LG", "JTT")


class AminoAcidModel(NamedTuple):
    """In the order of `AMINO_ACIDS`."""

    exchangeabilities: np.ndarray
    frequencies: np.ndarray


@cache
def amino_acid_model(name: str) -> AminoAcidModel:
    text = (files("selshift_resources") / "models" / f"{name.lower()}.tsv").read_text("ascii")
    table = np.loadtxt(text.splitlines(), skiprows=1)
    return AminoAcidModel(frozen(table[:-1]), frozen(table[-1] / table[-1].sum()))
