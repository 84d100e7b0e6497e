"""One foreground's test, as values for files and as tables for people."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from selshift.detectors.branch_site.fitting import Fits
from selshift.detectors.interface import GeneTable
from selshift.likelihood.gene_fit import Fit
from selshift.models.branch_site import (
    BACKGROUND_OMEGAS,
    CLASS_NAMES,
    FOREGROUND_OMEGAS,
    PARAMETERS,
    class_weights,
)

_, _OMEGA0, _, _, _OMEGA2 = PARAMETERS
_NO_SITES = 1e-6  # A smaller share of selected sites says nothing of ω₂.


@dataclass(frozen=True, eq=False)
class Outcome:
    """`p_adjusted` is corrected for all the foregrounds that were tested."""

    name: str
    fits: Fits
    p_adjusted: float

    @property
    def p_mixture(self) -> float:
        """Under the 50:50 mixture of zero and χ²₁."""
        return self.fits.p / 2 if self.fits.statistic > 0 else 1.0

    @property
    def omega2_at_limit(self) -> bool:
        return math.isclose(self.fits.alternative.values[4], _OMEGA2.high)

    def record(self) -> dict[str, Any]:
        null, alternative = self.fits
        return {
            "foreground": self.name,
            "lnl_null": null.lnl,
            "lnl_alt": alternative.lnl,
            "statistic": self.fits.statistic,
            "p": self.fits.p,
            "p_mixture": self.p_mixture,
            "p_adjusted": self.p_adjusted,
            "converged": self.fits.converged,
            "omega2_at_limit": self.omega2_at_limit,
            "parameters": _parameters(alternative),
            "null_parameters": _parameters(null),
        }


def _parameters(fit: Fit) -> dict[str, float]:
    kappa, omega0, conserved, selected, *omega2 = fit.values
    shares = zip(CLASS_NAMES, class_weights(conserved, selected), strict=True)
    return {
        "kappa": float(kappa),
        "omega0": float(omega0),
        "omega2": float(omega2[0]) if omega2 else 1.0,
        **{f"p{name}": float(share) for name, share in shares},
        "tree_length": float(fit.lengths.sum()),
    }


def tables(outcomes: list[Outcome], num_lengths: int) -> tuple[GeneTable, ...]:
    """Every test, strongest first; then the strongest one's models and classes."""
    best = outcomes[0]
    suffix = f" for {best.name}" if len(outcomes) > 1 else ""
    return _tests(outcomes), _models(best, num_lengths, suffix), _classes(best, suffix)


def _tests(outcomes: list[Outcome]) -> GeneTable:
    several = len(outcomes) > 1
    header = ("Foreground", "2ΔlnL", "p (χ²₁)", "p (50:50 mixture)", *["Holm's p"] * several, "ω₂")
    rows = tuple(
        (
            outcome.name,
            f"{outcome.fits.statistic:.3f}" + " (not converged)" * (not outcome.fits.converged),
            *map(
                _probability, [outcome.fits.p, outcome.p_mixture, *[outcome.p_adjusted] * several]
            ),
            _omegas(outcome.fits.alternative)[2],
        )
        for outcome in outcomes
    )
    return GeneTable("Test of positive selection", header, rows)


def _models(outcome: Outcome, num_lengths: int, suffix: str) -> GeneTable:
    rows = tuple(
        (
            name,
            f"{fit.lnl:.3f}",
            f"{num_lengths + len(fit.values):,}",
            f"{fit.values[0]:.3f}",
            f"{fit.lengths.sum():.3f}",
            "yes" if fit.converged else "no",
        )
        for name, fit in zip(("Null (ω₂ = 1)", "Model A"), outcome.fits, strict=True)
    )
    header = ("Model", "lnL", "Parameters", "κ", "Tree length", "Converged")
    return GeneTable(f"Models{suffix}", header, rows)


def _classes(outcome: Outcome, suffix: str) -> GeneTable:
    fit = outcome.fits.alternative
    omegas = _omegas(fit)
    columns = CLASS_NAMES, class_weights(*fit.values[2:4]), BACKGROUND_OMEGAS, FOREGROUND_OMEGAS
    rows = tuple(
        (name, f"{share:.4f}", omegas[background], omegas[foreground])
        for name, share, background, foreground in zip(*columns, strict=True)
    )
    header = ("Class", "Proportion", "Background ω", "Foreground ω")
    return GeneTable(f"Site classes of model A{suffix}", header, rows)


def _omegas(fit: Fit) -> tuple[str, str, str]:
    """ω₀, 1 and ω₂ as text."""

    def shown(value: float, low: float, high: float) -> str:
        if math.isclose(value, low, rel_tol=1e-6):
            return f"{round(low)} (lower bound)"
        return f"{high:g} (upper bound)" if math.isclose(value, high) else f"{value:.4g}"

    _, omega0, _, selected, omega2 = fit.values
    last = "no such sites" if selected < _NO_SITES else shown(omega2, _OMEGA2.low, _OMEGA2.high)
    return shown(omega0, _OMEGA0.low, _OMEGA0.high), "1", last


def _probability(p: float) -> str:
    return f"{p:.3g}" if p > np.finfo(float).tiny else "< 1e-300"
