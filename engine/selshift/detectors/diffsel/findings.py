"""Sample a gene's posterior until the chains agree, and set out what it says."""

from dataclasses import replace
from typing import Any

import numpy as np

from selshift.data.dataset import Dataset
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.data.notice import Notice, counted, listed
from selshift.data.tree import Tree
from selshift.detectors.diffsel import THRESHOLD
from selshift.detectors.diffsel.convergence import Convergence, convergence
from selshift.detectors.diffsel.sampling import GENE_QUANTITIES, NUM_CHAINS, Draws, sample
from selshift.detectors.diffsel.summary import (
    Effects,
    central,
    credible_intervals,
    summarise_effects,
)
from selshift.detectors.interface import GeneTable, MethodResult
from selshift.detectors.site_test import SiteDesign
from selshift.formats.writers import newick_text
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job

MOST_RHAT = 1.05
# Effective sizes to reach, as shares of the draws: by default the original's 300, and 100.
_GENE_ESS, _SITE_ESS = 0.3, 0.1
_MOST_KEPT = 15_000_000  # Sites × conditions × draws of a chain: 1.2 GB.


def find_effects(dataset: Dataset, size: int, most_iterations: int, job: Job) -> MethodResult:
    design, painting = SiteDesign.of_branches(dataset), dataset.painting
    used, conditions = np.unique(painting.branches, return_inverse=True)
    # A site that cannot compare the conditions still tells of the lengths and mutation rates.
    sites = np.flatnonzero(design.num_residues)
    if not len(sites):
        return MethodResult({"score": np.full(len(design.lacks), np.nan)}, design.lacks)
    if len(sites) > (most := _MOST_KEPT // (len(used) * size)):
        raise SelShiftError(
            f"The gene has {len(sites):,} sites; with {len(used)} conditions and {size:,} draws, "
            f"Diffsel's limit is {most:,}."
        )

    quiet, total = replace(job, on_progress=None), NUM_CHAINS * size
    alignment = dataset.alignment.with_sites(sites)
    for draws in sample(alignment, dataset.tree, conditions, size, job.part(0, 0.97)):
        effects, gene = summarise_effects(draws.points, quiet), convergence(draws.gene)
        slow_sites = sites[(effects.rhat > MOST_RHAT) | (effects.ess < _SITE_ESS * total)] + 1
        is_slow = (gene.rhat > MOST_RHAT) | (gene.ess < _GENE_ESS * total)
        slow = [f"the {name}" for name, s in zip(GENE_QUANTITIES, is_slow, strict=True) if s]
        slow += [f"site {site}" for site in slow_sites]
        if not slow or 2 * draws.iterations > most_iterations:
            break
    intervals = credible_intervals(draws.points, job.part(0.97, 1))

    tested = design.lacks[sites] == ""

    def spread(values: np.ndarray) -> np.ndarray:
        blank = "" if values.dtype.kind == "U" else np.nan
        full = np.full((len(design.lacks), *values.shape[1:]), blank, values.dtype)
        full[sites[tested]] = values[tested]
        return full

    def by_condition(values: np.ndarray) -> np.ndarray:
        full = np.full((len(values), painting.num_conditions, *values.shape[2:]), np.nan)
        full[:, used] = values
        full[~design.observed[sites]] = np.nan
        return spread(full)

    names = [painting.conditions[index].name for index in used[1:]]
    columns = _columns(effects, intervals.effects, names)
    return MethodResult(
        columns={key: spread(values) for key, values in columns.items()},
        untested=design.lacks,
        profiles=by_condition(intervals.mean_profiles),
        profile_intervals=by_condition(intervals.profiles),
        gene=_gene(dataset.tree, draws, gene, converged=not slow),
        tables=(_table(draws, gene),),
        notices=(_notice(draws, slow),),
    )


def _columns(effects: Effects, limits: np.ndarray, foregrounds: list[str]) -> dict[str, np.ndarray]:
    names = list(AMINO_ACIDS)
    if len(foregrounds) > 1:
        names = [f"{residue} in {name}" for name in foregrounds for residue in names]
    sureness = np.abs(2 * effects.positive - 1).round(9)
    leading = np.arange(len(sureness)), effects.leading

    def describe(site: int) -> str:
        means = effects.means[site]
        sure = sorted(np.flatnonzero(sureness[site] > THRESHOLD), key=lambda index: -means[index])
        return "; ".join(
            f"{names[i]} {means[i]:+.2f} ({limits[site, i, 0]:.2f} to {limits[site, i, 1]:.2f})"
            for i in sure
        )

    return {
        "score": sureness[leading],
        "residue": np.array(names)[effects.leading],
        "effect": effects.means[leading],
        "effect_low": limits[leading][:, 0],
        "effect_high": limits[leading][:, 1],
        "positive": effects.positive[leading],
        "effects": np.array([describe(site) for site in range(len(sureness))]),
        "rhat": effects.rhat,
        "ess": effects.ess.round(),
    }


def _gene_rows(draws: Draws, gene: Convergence) -> dict[str, list[float]]:
    table = np.column_stack([draws.gene.mean(axis=(0, 1)), central(draws.gene), *gene])
    return dict(zip(GENE_QUANTITIES, table.tolist(), strict=True))


def _gene(tree: Tree, draws: Draws, gene: Convergence, converged: bool) -> dict[str, Any]:
    keys = ("mean", "low", "high", "rhat", "ess")
    rows = _gene_rows(draws, gene)
    return {
        "converged": converged,
        "chains": NUM_CHAINS,
        "iterations": draws.iterations,
        "tree": newick_text(
            tree.with_lengths(draws.lengths.mean(axis=(0, 1), dtype=float))
        ).strip(),
        "parameters": [{"name": n, **dict(zip(keys, row, strict=True))} for n, row in rows.items()],
    }


def _table(draws: Draws, gene: Convergence) -> GeneTable:
    rows = tuple(
        (name, f"{mean:.3f}", f"{low:.3f} to {high:.3f}", f"{rhat:.3f}", f"{ess:.0f}")
        for name, (mean, low, high, rhat, ess) in _gene_rows(draws, gene).items()
    )
    header = ("Quantity", "Mean", "95% interval", "R-hat", "ESS")
    return GeneTable("Posterior for the gene", header, rows)


def _notice(draws: Draws, slow: list[str]) -> Notice:
    length = counted(draws.iterations, "iteration")
    if not slow:
        return Notice("method", f"Diffsel's two chains converged after {length} each.")
    text = (
        f"Diffsel's two chains had not converged after {length} each, for {listed(slow, 5)}. "
        "Raise its option max_iterations."
    )
    return Notice("method", text, warning=True)
