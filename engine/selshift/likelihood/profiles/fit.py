"""Fit one profile, and then one for each condition, at many sites."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from selshift.data.tree import Tree
from selshift.likelihood.profiles.bfgs import Ascent
from selshift.likelihood.profiles.parameters import Form
from selshift.likelihood.profiles.pruning import Branches, Model, Workspace, allocate
from selshift.likelihood.profiles.search import Searches, run_searches
from selshift.likelihood.profiles.sigmoid import shape_of, starting_angles
from selshift.runtime.job import Job
from selshift.runtime.lanes import LANES

_SHORTEST_BRANCH = 1e-9  # As a share of the tree; on a branch of zero, a change is impossible.
_LARGE_POLYTOMY = 16
_WORK_PER_PILE = 5e6  # Nodes × Σ k²: a few tenths of a second.
_SIGMOID_COST = 5

# A site's likelihood can peak again at a higher rate, where rare residues are fleeting.
_PROBED_RATES = np.array([5.0, 25.0, 125.0, 1e4])


class ProfileFits(NamedTuple):
    """Log-likelihoods, and the alternative's profiles as (site, condition, amino acid)."""

    null: np.ndarray
    alt: np.ndarray
    profiles: np.ndarray
    shapes: np.ndarray  # With levels, each site's midpoint and slope.


def fit_profiles(
    tree: Tree,
    conditions: np.ndarray,
    tip_sets: np.ndarray,
    counts: np.ndarray,
    exchange: np.ndarray,
    job: Job,
    fastest: float | None = None,
    levels: np.ndarray | None = None,
) -> ProfileFits:
    """Fit each site on the residues that it shows, with rates σ × exchange(i, j) × π(j).

    Args:
        conditions: Each node's condition.
        tip_sets: Bit masks of amino acids, as (tip, site).
        counts: Residues at the tips, as (site, condition, amino acid). Each site shows several.
        fastest: If given, each matrix is normalised to a mean rate of 1, and this limits σ.
        levels: If given, each condition's value of a trait, in standard deviations and rising.
            Profiles then follow a sigmoid, and `counts` and the result are for its two ends.
    """
    used, conditions = np.unique(conditions, return_inverse=True)
    if levels is not None:
        order = np.r_[0, len(levels) - 1, 1 : len(levels) - 1]
        used, conditions, levels = np.arange(2), np.argsort(order)[conditions], levels[order]
    branches, rows = _schedule(tree, conditions)
    lengths = np.bincount(branches.conditions, branches.lengths)
    shares = _normalised(lengths if levels is None else np.ones(2))
    form = Form(shares, fastest is not None, (fastest or np.inf) * (tree.total_length or 1))
    sizes = counts.any(axis=1).sum(axis=1)
    widest = sizes.max(initial=0)  # The same in every pile, as numpy rounds sums by their length.
    nulls, alts = np.empty((2, len(counts)))
    fits = ProfileFits(nulls, alts, np.zeros(counts.shape), np.zeros((len(counts), 2)))

    def fit_pile(sites: np.ndarray) -> None:
        residues = np.argsort(-counts[sites].sum(axis=1), kind="stable")[:, :widest]
        cells = sites[:, None, None], used[:, None], residues[:, None, :]
        sets = tip_sets[:, sites]
        changes = np.count_nonzero(sets[1:] & sets[:-1] == 0, axis=0)
        by_site = sets[rows].T.copy()
        alt = _Fitter(
            branches, form, levels, by_site, residues, counts[cells], exchange.copy(), job
        )
        null = alt.with_one_condition().fit_null(changes)
        best = alt.fit_alternative(null)
        fits.null[sites], fits.alt[sites] = null.log_likelihoods, best.log_likelihoods
        fits.profiles[cells] = _normalised(best.weights**2)
        if levels is not None:
            fits.shapes[sites] = [shape_of(levels, angles) for angles in best.angles]

    # Dealt out like cards, the piles cost the same, and lanes hold sites of much the same size.
    by_size = np.argsort(-sizes, kind="stable")
    work = tree.num_nodes * (sizes**2).sum() * (1 if levels is None else _SIGMOID_COST)
    rounds = 1 + int(work / _WORK_PER_PILE / job.threads)
    num_piles = min(rounds * job.threads, -(-len(sizes) // (4 * LANES)))
    job.map(fit_pile, [by_size[first::num_piles] for first in range(num_piles)])
    return fits


def _schedule(tree: Tree, conditions: np.ndarray) -> tuple[Branches, np.ndarray]:
    """Branches by height, so that neighbours seldom wait for each other; and the tips' rows."""
    heights, parents = [0] * tree.num_nodes, tree.parents.tolist()
    for node in range(tree.num_nodes - 1, 0, -1):
        if heights[node] >= heights[parents[node]]:
            heights[parents[node]] = heights[node] + 1
    # A long run of siblings with one residue would drive the others' partials to underflow.
    nodes = np.arange(tree.num_nodes)
    scrambled = nodes * (np.sqrt(5) - 1) / 2 % 1
    is_crowded = tree.num_children[tree.parents] > _LARGE_POLYTOMY
    order = np.lexsort((np.where(is_crowded, scrambled, nodes), np.array(heights)))

    new_parents = np.argsort(order)[tree.parents[order]]
    is_first_child = np.zeros(tree.num_nodes, bool)
    is_first_child[np.unique(new_parents[:-1], return_index=True)[1]] = True
    lengths = np.maximum(tree.lengths[order] / (tree.total_length or 1), _SHORTEST_BRANCH)
    branches = Branches(tree.num_tips, new_parents, is_first_child, lengths, conditions[order])
    return branches, tree.tips_before[order[: tree.num_tips]]


def _normalised(values: np.ndarray) -> np.ndarray:
    return values / values.sum(axis=-1, keepdims=True)


@dataclass(frozen=True)
class _Fitter:
    """One model on one pile of sites. The last axis runs over each site's own residues."""

    branches: Branches
    form: Form
    levels: np.ndarray | None
    tip_sets: np.ndarray
    residues: np.ndarray
    counts: np.ndarray
    exchange: np.ndarray
    job: Job

    def with_one_condition(self) -> "_Fitter":
        branches = self.branches._replace(conditions=np.zeros_like(self.branches.conditions))
        form, counts = self.form._replace(shares=np.ones(1)), self.counts.sum(axis=1, keepdims=True)
        return replace(self, branches=branches, form=form, levels=None, counts=counts)

    def fit_null(self, changes: np.ndarray) -> Searches:
        """`changes` counts neighbouring tips that differ: about two for each substitution."""
        seen = self.counts > 0
        at_tips = _normalised(self.counts)
        start = (at_tips + _normalised(seen)) / 2
        substitutions = np.maximum(changes / 2, seen.sum(axis=(1, 2)) - 1)
        rates = substitutions / (self._exposure * start).sum(axis=2)[:, 0]
        return self._with_probes(self._search(np.arange(len(rates)), rates, start))

    def fit_alternative(self, null: Searches) -> Searches:
        rates, profile = (null.weights**2).sum(axis=(1, 2)), _normalised(null.weights**2)
        # Normalised matrices have many peaks, and TDG09 climbs the one nearest the null.
        to_tips = 0.0 if self.form.normalised else 0.9
        start = to_tips * _normalised(self.counts + profile) + (1 - to_tips) * profile
        best = self._with_probes(self._search(null.sites, rates, start))
        # The null is a point of the alternative, so a climb from there cannot end below it.
        below = np.flatnonzero(best.log_likelihoods < null.log_likelihoods)
        self._improve(best, below, rates[below], np.broadcast_to(profile, start.shape)[below])
        return best

    def _with_probes(self, best: Searches) -> Searches:
        """Look at higher rates with the tips' frequencies, and climb from one that is better."""
        rates = ((best.weights**2).sum(axis=2) * self.form.shares).sum(axis=1)
        profiles = _normalised(self.counts + 0.01 * _normalised(self.counts.sum(1, keepdims=True)))
        probed_rates = rates[:, None] * _PROBED_RATES
        sites = best.sites.repeat(len(_PROBED_RATES))
        probes = self._search(sites, probed_rates.ravel(), profiles[sites], climb=False)
        gains = probes.log_likelihoods.reshape(probed_rates.shape) - best.log_likelihoods[:, None]
        again = np.flatnonzero(gains.max(axis=1) > 0)
        self._improve(best, again, probed_rates[again, gains[again].argmax(1)], profiles[again])
        return best

    def _improve(
        self, best: Searches, sites: np.ndarray, rates: np.ndarray, profiles: np.ndarray
    ) -> None:
        if len(sites):
            found = self._search(sites, rates, profiles)
            better = found.log_likelihoods > best.log_likelihoods[sites]
            best.log_likelihoods[sites[better]] = found.log_likelihoods[better]
            best.weights[sites[better]] = found.weights[better]
            best.angles[sites[better]] = found.angles[better]

    def _search(
        self, sites: np.ndarray, rates: np.ndarray, profiles: np.ndarray, climb: bool = True
    ) -> Searches:
        rates = np.minimum(rates, 0.999 * self.form.fastest)[:, None, None]
        angles = np.zeros(0) if self.levels is None else starting_angles(self.levels)
        searches = Searches(
            sites=sites,
            sizes=self.counts.any(axis=1).sum(axis=1)[sites],
            residues=self.residues[sites],
            weights=np.ascontiguousarray(np.sqrt(rates * profiles)),
            # What the curvature would be if the whole history were seen.
            curvatures=np.ascontiguousarray(4 * self._exposure[sites] + 2 / rates),
            log_likelihoods=np.zeros(len(sites)),
            angles=np.tile(angles, (len(sites), 1)),
        )
        run_searches(
            self.tip_sets,
            self.exchange,
            self.form,
            self.levels,
            self.branches,
            searches,
            *self._buffers,
            climb,
            self.job.stop_flag,
        )
        self.job.check()
        return searches

    @cached_property
    def _buffers(self) -> tuple[Model, Workspace, Ascent, np.ndarray]:
        _, num_conditions, k = self.counts.shape
        num_profiles = num_conditions if self.levels is None else len(self.levels)
        model, work = allocate(len(self.branches.parents), num_profiles, k)
        ascent = Ascent.allocate(LANES, num_conditions * k + 2)
        return model, work, ascent, np.zeros(LANES, np.int64)

    @cached_property
    def _exposure(self) -> np.ndarray:
        """Roughly, how many changes into each residue a unit of its entry rate would bring."""
        if self.form.normalised:
            return np.ones(self.counts.shape) * self.form.shares[:, None]
        at_tips = _normalised(self.counts + _normalised(self.counts.sum(axis=1, keepdims=True)))
        exchange = self.exchange[self.residues[:, :, None], self.residues[:, None, :]]
        return (at_tips[..., None] * exchange[:, None]).sum(axis=2) * self.form.shares[:, None]
