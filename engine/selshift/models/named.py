"""Whole-gene models, composed from the parts of their names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.genetic_code import GeneticCode
from selshift.models.empirical_codon import corrected_omegas, replaces
from selshift.models.exchanges import exchanges
from selshift.models.frequencies import Frequencies, bases_of_codons
from selshift.models.mixture import Mixture, Model
from selshift.models.recipe import Level, Recipe
from selshift.models.reversible import mean_rate, rate_matrix
from selshift.models.site_classes import class_parameters, other_starts, site_classes
from selshift.models.tables import RateTable
from selshift.runtime.errors import SelShiftError

_FOR_PROTEIN = ("LG+G4", "WAG+G4", "JTT+G4")


@dataclass(frozen=True, eq=False)
class NamedModel(Model):
    """A model at one substitution per site of its level in a unit of length.

    Attributes:
        num_free: Its fitted parameters and counted frequencies, for AIC.
        describe: The estimates by name, as users report them, for values of the parameters.
        other_starts: Values of some parameters, from which a fit may reach another maximum.
    """

    name: str
    level: Level
    num_free: int
    describe: Callable[[np.ndarray], dict[str, Any]]
    other_starts: list[dict[str, float]]


def model_names(alignment: Alignment) -> tuple[str, ...]:
    """Usual models for fitting branch lengths to an alignment, with the default first."""
    return ("GTR+G4", *_FOR_PROTEIN, "GY+F3X4", "MG+F3X4") if alignment.is_codon else _FOR_PROTEIN


def named_model(
    name: str,
    alignment: Alignment,
    matrix: RateTable | None = None,
    frequencies: Mapping[str, float] | None = None,
) -> NamedModel:
    """The model of a name that `Recipe` can read, with frequencies counted in the alignment.

    Args:
        matrix: The user's, for the part `USER`.
        frequencies: The user's by state, for the part `FU`.
    """
    levels: dict[int, Level] = {4: "nucleotide", 20: "amino acid"}
    recipe = Recipe.parse(name, matrix and levels.get(len(matrix.frequencies), "codon"))
    if recipe.level != "amino acid" and not alignment.is_codon:
        raise SelShiftError(
            f"{recipe.name} needs coding sequences, and this alignment is protein. "
            f"Models for protein include {', '.join(_FOR_PROTEIN)}."
        )
    code = alignment.code
    symmetric = exchanges(recipe, code, matrix)
    equilibrium = Frequencies.of(recipe, alignment, symmetric.frequencies, frequencies)
    own = (*symmetric.parameters, *class_parameters(recipe))
    names = [parameter.name for parameter in own]
    selected = replaces(code) if recipe.level == "codon" else False

    def build(values: np.ndarray) -> Mixture:
        named = dict(zip(names, values, strict=False))
        shares = equilibrium.shares(values[len(own) :])
        of_states = equilibrium.of_states(shares)
        weights, omegas, rates = site_classes(recipe, named)
        neutral = symmetric.matrix(named) / _given(recipe.form, code, shares, of_states)
        factors = np.where(selected, omegas[:, None, None], 1) * rates[:, None, None]
        matrices = rate_matrix(neutral * factors, of_states)
        # The classes share one scaling, so that synonymous rates do not depend on ω.
        matrices = matrices / (weights @ mean_rate(matrices, of_states))
        return Mixture.at_equilibrium(matrices, of_states, weights)

    def describe(values: np.ndarray) -> dict[str, Any]:
        named = dict(zip(names, values.tolist(), strict=False))
        found = {n: v for n, v in named.items() if not n.startswith(("odds_", "omega_"))}
        weights, omegas, _ = (part[: recipe.num_classes] for part in site_classes(recipe, named))
        kinds = {"omega": omegas} if any(n.startswith("omega") for n in names) else {}
        if kinds and recipe.table:
            mixture = build(values)
            matrices = mixture.matrices[: recipe.num_classes]
            kinds["corrected_omega"] = corrected_omegas(matrices, mixture.roots[0], code)
        found |= {kind: float(np.average(each, weights=weights)) for kind, each in kinds.items()}
        if recipe.omega in ("M3", "M5"):
            order = np.argsort(omegas)
            found |= {f"{kind}s": each[order].tolist() for kind, each in kinds.items()}
            found["proportions"] = weights[order].tolist()
        if recipe.omega == "M5":
            found["omega_shape"] = named["omega_shape"]
        shares = equilibrium.shares(values[len(own) :]).ravel().tolist()
        return found | {"frequencies": dict(zip(equilibrium.labels, shares, strict=True))}

    assignment = np.arange(recipe.num_classes + bool(recipe.invariable))[:, None]
    parameters, num_free = (*own, *equilibrium.parameters), len(own) + equilibrium.num_free
    return NamedModel(
        parameters,
        assignment,
        build,
        recipe.name,
        recipe.level,
        num_free,
        describe,
        other_starts(recipe),
    )


def _given(form: str, code: GeneticCode, shares: np.ndarray, of_codons: np.ndarray) -> Any:
    """For each pair of codons, the frequency of the bases that stay, which MG and YAP condition on.

    Dividing the new codon's frequency by it leaves that of the new bases: on their own in Muse and
    Gaut (1994), and beside those that stay in Yap et al. (2010).
    """
    if form not in ("MG", "YAP"):
        return 1.0
    stays = code.bases[:, None] == code.bases
    if form == "MG":
        return np.where(stays, bases_of_codons(shares, code), 1).prod(axis=2)
    kept = stays @ np.array([1, 2, 4])
    subsets = np.arange(8)[:, None, None]
    totals = (kept & subsets == subsets) @ of_codons
    return totals[kept, np.arange(len(of_codons))]
