"""The part of a rate matrix that neither ω nor the frequencies decide."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from selshift.data.genetic_code import GeneticCode
from selshift.models.codon import KAPPA
from selshift.models.empirical_codon import components, differences, fits_code, kappa_powers
from selshift.models.mixture import Parameter
from selshift.models.nucleotide import NUCLEOTIDE_MODELS, exchangeabilities
from selshift.models.recipe import Recipe
from selshift.models.tables import RateTable, rate_table
from selshift.runtime.errors import SelShiftError

Values = Mapping[str, complex]


class Exchanges(NamedTuple):
    """A symmetric matrix as a function of its parameters, and the frequencies it comes with."""

    parameters: list[Parameter]
    matrix: Callable[[Values], np.ndarray]
    frequencies: np.ndarray | None = None


def exchanges(recipe: Recipe, code: GeneticCode, users: RateTable | None) -> Exchanges:
    if recipe.table in NUCLEOTIDE_MODELS:
        return _of_nucleotides(*NUCLEOTIDE_MODELS[recipe.table])
    if not recipe.table:
        transitions, transversions = differences(code)
        single = transitions + transversions == 1
        return Exchanges([KAPPA], lambda values: single * np.where(transitions, values["kappa"], 1))
    if recipe.level == "codon" and recipe.table != "USER" and not fits_code(code):
        raise SelShiftError(
            f"{recipe.table} was estimated under the standard genetic code, and these sequences "
            f"are in code {code.number} ({code.name}). Use GY, MG or YAP."
        )
    if recipe.num_components:
        plain = _of_components(recipe.num_components)
    else:
        table = users if users and recipe.table == "USER" else rate_table(recipe.table)
        plain = Exchanges([], lambda values: table.exchangeabilities, table.frequencies)
    return _with_kappa(plain, kappa_powers(recipe.kappa, code))


def _of_nucleotides(pattern: str, frequencies: str) -> Exchanges:
    names = pattern.split()
    parameters = [
        Parameter(name, 3 if name in ("AG", "CT", "kappa") else 1, 1e-4, 1e3, 0.05)
        for name in dict.fromkeys(names)
        if name != "1"
    ]
    return Exchanges(
        parameters,
        lambda values: exchangeabilities(np.array([values.get(name, 1) for name in names])),
        np.full(4, 0.25) if frequencies == "FQ" else None,
    )


def _of_components(count: int) -> Exchanges:
    names, table = [f"component_{i + 1}" for i in range(count)], components()
    return Exchanges(
        [Parameter(name, 0, -100, 100, 120) for name in names],
        lambda values: table.exchangeabilities(np.array([values[name] for name in names])),
        table.frequencies,
    )


def _with_kappa(plain: Exchanges, powers: Mapping[str, np.ndarray]) -> Exchanges:
    def matrix(values: Values) -> np.ndarray:
        result = plain.matrix(values)
        for name, power in powers.items():
            kappa = values[name]
            result = result * np.take([1, kappa, kappa * kappa, kappa * kappa * kappa], power)
        return result

    kappas = [Parameter(name, 1, 1e-4, 999, 0.05) for name in powers]
    return Exchanges(plain.parameters + kappas, matrix, plain.frequencies)
