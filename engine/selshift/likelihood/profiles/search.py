"""The kernel that feeds sites through the lanes: when one converges, the next takes its place."""

import math
from typing import NamedTuple

import numpy as np

from selshift.likelihood.profiles.bfgs import (
    BEST,
    BEST_VALUE,
    TRIAL,
    TRIAL_GRADIENT,
    Ascent,
    advance,
    begin,
)
from selshift.likelihood.profiles.parameters import Form, chain_rule, set_parameters
from selshift.likelihood.profiles.pruning import LOG_RESCALE, Branches, Model, Workspace, evaluate
from selshift.likelihood.profiles.sigmoid import blend, unblend
from selshift.runtime.compiler import kernel, subkernel
from selshift.runtime.lanes import LANES

_IDLE = -1
_ANGLE_CURVATURE = 4.0


class Searches(NamedTuple):
    """One row for each search, sorted by falling `sizes`. `weights` and `angles` also come out."""

    sites: np.ndarray
    sizes: np.ndarray
    residues: np.ndarray
    weights: np.ndarray
    curvatures: np.ndarray
    log_likelihoods: np.ndarray
    angles: np.ndarray  # A sigmoid's two, or none.


@kernel
def run_searches(
    tip_sets: np.ndarray,
    exchange: np.ndarray,
    form: Form,
    levels: np.ndarray | None,
    tree: Branches,
    searches: Searches,
    model: Model,
    work: Workspace,
    ascent: Ascent,
    occupants: np.ndarray,
    climb: bool,
    stop: np.ndarray,
) -> None:
    """Maximise each search's likelihood or, without `climb`, only evaluate it.

    `tip_sets` is (site, tip). Without `levels`, the sigmoid's code is not even compiled.
    """
    num_conditions, num_angles = len(form.shares), searches.angles.shape[1]
    waiting = k = 0
    for lane in range(LANES):
        occupants[lane] = _IDLE
    while not stop[0]:
        widest = newcomers = 0
        for lane in range(LANES):
            if occupants[lane] == _IDLE and waiting < len(searches.sites):
                size = searches.sizes[waiting]
                for c in range(num_conditions):
                    for j in range(size):
                        ascent.vectors[lane, TRIAL, c * size + j] = searches.weights[waiting, c, j]
                        curvature = searches.curvatures[waiting, c, j]
                        ascent.vectors[lane, TRIAL_GRADIENT, c * size + j] = curvature
                for a in range(num_angles):
                    cell = num_conditions * size + a
                    ascent.vectors[lane, TRIAL, cell] = searches.angles[waiting, a]
                    ascent.vectors[lane, TRIAL_GRADIENT, cell] = _ANGLE_CURVATURE
                begin(ascent, lane, num_conditions * size + num_angles)
                occupants[lane] = waiting
                newcomers |= 1 << lane
                waiting += 1
            if occupants[lane] != _IDLE:
                widest = max(widest, searches.sizes[occupants[lane]])
        if widest == 0:
            return
        if widest != k:
            k, newcomers = widest, (1 << LANES) - 1

        for lane in range(LANES):
            search = occupants[lane]
            size = 1 if search == _IDLE else searches.sizes[search]
            if newcomers >> lane & 1:
                sets, residues = tip_sets[searches.sites[search]], searches.residues[search]
                _load_site(k, lane, size, sets, residues, exchange, model, work.partials)
            if search != _IDLE:
                set_parameters(k, lane, size, ascent.vectors[lane, TRIAL], form, model)
                if levels is not None:
                    blend(lane, size, levels, ascent.vectors[lane, TRIAL, 2 * size :], model)

        evaluate(k, climb, tree, model, work)

        for lane in range(LANES):
            search = occupants[lane]
            if search == _IDLE:
                continue
            size, vectors = searches.sizes[search], ascent.vectors[lane]
            root = tree.conditions[-1]
            if levels is not None:
                angles, by_angles = vectors[TRIAL, 2 * size :], vectors[TRIAL_GRADIENT, 2 * size :]
                unblend(lane, size, root, levels, angles, model, by_angles)
                root = -1
            chain_rule(k, lane, size, root, vectors[TRIAL], form, model, vectors[TRIAL_GRADIENT])
            value = math.log(model.likelihood[0, lane]) - LOG_RESCALE * model.likelihood[1, lane]
            if not advance(ascent, lane, num_conditions * size + num_angles, value) or not climb:
                searches.log_likelihoods[search] = ascent.numbers[lane, BEST_VALUE]
                for c in range(num_conditions):
                    for j in range(size):
                        searches.weights[search, c, j] = vectors[BEST, c * size + j]
                for a in range(num_angles):
                    searches.angles[search, a] = vectors[BEST, num_conditions * size + a]
                occupants[lane] = _IDLE


@subkernel
def _load_site(
    k: int,
    lane: int,
    size: int,
    sets: np.ndarray,
    residues: np.ndarray,
    exchange: np.ndarray,
    model: Model,
    partials: np.ndarray,
) -> None:
    seen = 0
    for i in range(size):
        seen |= 1 << residues[i]
    for i in range(k):
        for j in range(k):
            is_real = i < size and j < size
            model.exchange[i * k + j, lane] = exchange[residues[i], residues[j]] if is_real else 0.0
        for c in range(len(model.profiles)):
            model.profiles[c, i, lane] = 1.0 if i == 0 else 0.0
    for tip in range(len(sets)):
        # An ambiguous character that allows none of the seen residues says nothing about them.
        allowed = sets[tip] & seen or seen
        for i in range(k):
            partials[tip * k + i, lane] = allowed >> residues[i] & 1 if i < size else 1
