"""Empirical amino-acid models."""

from selshift.models.tables import RateTable, rate_table

AMINO_ACID_MODELS = ("WAG", "LG", "JTT")


def amino_acid_model(name: str) -> RateTable:
    """In the order of `AMINO_ACIDS`."""
    return rate_table(name)
