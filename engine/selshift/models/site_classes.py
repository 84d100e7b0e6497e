"""How sites differ: in rate (gamma, invariable), or in ω (M0, M3 and M5 of Yang et al. 2000)."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from selshift.models.gamma import gamma_rates
from selshift.models.mixture import Parameter
from selshift.models.recipe import Recipe


class SiteClasses(NamedTuple):
    weights: np.ndarray
    omegas: np.ndarray
    rates: np.ndarray


def class_parameters(recipe: Recipe) -> list[Parameter]:
    usual, parameters = _usual_omega(recipe), []
    if recipe.omega == "M3":
        starts = usual * np.geomspace(0.1, 5, recipe.num_classes)
        parameters += [Parameter(f"omega_{i}", w, 1e-6, 999, 0.01) for i, w in enumerate(starts)]
        later = range(1, recipe.num_classes)
        parameters += [Parameter(f"odds_{i}", 0.5**i, 1e-6, 1e6, 1e-3) for i in later]
    elif recipe.omega or (recipe.form and not recipe.table):
        parameters.append(Parameter("omega", usual, 1e-4, 999, 0.01))
    if recipe.omega == "M5":
        parameters.append(Parameter("omega_shape", 0.7, 0.02, 100))
    if recipe.gamma:
        parameters.append(Parameter("gamma_shape", 0.7, 0.02, 100))
    if recipe.invariable:
        parameters.append(Parameter("invariable", 0.2, 1e-6, 0.99, 0.1))
    return parameters


def other_starts(recipe: Recipe) -> list[dict[str, float]]:
    """M3 has several maxima: a spare class may split the fastest sites, or the slowest."""
    if recipe.omega != "M3":
        return []
    starts = []
    for low, high, odds in (0.1, 20, 0.3), (0.01, 2, 1):
        omegas = _usual_omega(recipe) * np.geomspace(low, high, recipe.num_classes)
        starts.append({f"omega_{i}": omega for i, omega in enumerate(omegas)})
        starts[-1] |= {f"odds_{i}": odds**i for i in range(1, recipe.num_classes)}
    return starts


def site_classes(recipe: Recipe, values: Mapping[str, complex]) -> SiteClasses:
    """At values of `class_parameters`. Rates are relative: the whole mixture is scaled later."""
    count, median = recipe.num_classes, bool(recipe.median)
    weights: np.ndarray = np.ones(count)
    omegas, rates = np.full(count, values.get("omega", 1.0)), np.ones(count)
    if recipe.omega == "M3":
        omegas = np.array([values[f"omega_{i}"] for i in range(count)])
        weights = np.array([values.get(f"odds_{i}", 1.0) for i in range(count)])
    elif recipe.omega == "M5":
        omegas = omegas * gamma_rates(values["omega_shape"], count, median)
    elif recipe.gamma:
        rates = gamma_rates(values["gamma_shape"], count, median)
    weights = weights / weights.sum()
    if recipe.invariable:
        share = values["invariable"]
        weights = np.append(weights * (1 - share), share)
        omegas, rates = np.append(omegas, omegas[0]), np.append(rates, 0)
    return SiteClasses(weights, omegas, rates)


def _usual_omega(recipe: Recipe) -> float:
    """An empirical table holds the usual selection already."""
    return 1.0 if recipe.table else 0.3
