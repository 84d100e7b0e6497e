"""The E step of a mixture over a library of profiles, with profiles in the float32 lanes.

A log-likelihood is linear in a history's features, and few features of a site are not zero.
A part is a set of conditions that share one profile; a hypothesis is one part or several.
"""

import math

import numpy as np

from selshift.likelihood.lane_functions import WIDTH, ZERO, exp
from selshift.runtime.compiler import kernel
from selshift.runtime.lanes import fma, load, maximum, splat, store

_NEGLIGIBLE_CHANCE = 1e-3


@kernel
def share_sites(
    features: np.ndarray,
    tables: np.ndarray,
    log_weights: np.ndarray,
    part_tables: np.ndarray,
    part_conditions: np.ndarray,
    part_hypotheses: np.ndarray,
    log_priors: np.ndarray,
    log_evidence: np.ndarray,
    sums: np.ndarray,
    members: np.ndarray,
    shares: np.ndarray,
    chances: np.ndarray,
    present: np.ndarray,
    lanes: np.ndarray,
) -> None:
    """Weigh each site against every profile, and share it out among them unless `sums` is empty.

    Args:
        features: As (site, condition, feature).
        tables: What each feature adds, as (table, condition, feature, profile).
        part_conditions: Whether each part includes each condition.
        log_priors: Of each hypothesis.
        log_evidence: Filled, as (site, part).
        sums: Shaped as `tables`. Each profile's share of the features is added.
        members: Each profile's share of the parts is added.
        shares, chances, present, lanes: Scratch, as (part, profile), by hypothesis, as (condition
            × feature, 2), and one vector.
    """
    _, conditions, width = features.shape
    vectors = len(log_weights) // WIDTH
    for site in range(len(features)):
        used = 0
        for condition in range(conditions):
            for feature in range(width):
                if features[site, condition, feature] > 0:
                    present[used, 0], present[used, 1] = condition, feature
                    used += 1

        for hypothesis in range(len(chances)):
            chances[hypothesis] = log_priors[hypothesis]
        for part in range(len(part_tables)):
            own = part * vectors
            for vector in range(vectors):
                store(shares, own + vector, load(log_weights, vector))
            for index in range(used):
                condition, feature = present[index, 0], present[index, 1]
                if part_conditions[part, condition]:
                    amount = features[site, condition, feature]
                    row = ((part_tables[part] * conditions + condition) * width + feature) * vectors
                    for vector in range(vectors):
                        value = fma(load(tables, row + vector), amount, load(shares, own + vector))
                        store(shares, own + vector, value)
            tops = load(shares, own)
            for vector in range(vectors):
                tops = maximum(tops, load(shares, own + vector))
            store(lanes, 0, tops)
            top = lanes[0]
            for lane in range(WIDTH):
                top = lanes[lane] if lanes[lane] > top else top
            totals = splat(ZERO)
            for vector in range(vectors):
                value = exp(maximum(load(shares, own + vector) - top, -40.0))
                store(shares, own + vector, value)
                totals += value
            store(lanes, 0, totals)
            total = 0.0
            for lane in range(WIDTH):
                total += lanes[lane]
            for vector in range(vectors):
                store(shares, own + vector, load(shares, own + vector) * (1 / total))
            log_evidence[site, part] = top + math.log(total)
            chances[part_hypotheses[part]] += log_evidence[site, part]

        for part in range(len(part_tables) if len(sums) else 0):
            odds = 0.0
            for hypothesis in range(len(chances)):
                odds += math.exp(chances[hypothesis] - chances[part_hypotheses[part]])
            if odds * _NEGLIGIBLE_CHANCE > 1:
                continue
            own = part * vectors
            for vector in range(vectors):
                value = fma(load(shares, own + vector), 1 / odds, load(members, vector))
                store(members, vector, value)
            for index in range(used):
                condition, feature = present[index, 0], present[index, 1]
                if part_conditions[part, condition]:
                    share = features[site, condition, feature] / odds
                    row = ((part_tables[part] * conditions + condition) * width + feature) * vectors
                    for vector in range(vectors):
                        value = fma(load(shares, own + vector), share, load(sums, row + vector))
                        store(sums, row + vector, value)
