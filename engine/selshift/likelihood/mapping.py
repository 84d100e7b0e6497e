"""Substitution mapping: the expected history of each site, given its tips and its own rates."""

from functools import cache
from typing import NamedTuple

import numpy as np

from selshift.data.alphabet import Alphabet
from selshift.data.arrays import frozen
from selshift.data.genetic_code import GeneticCode
from selshift.data.tree import Tree
from selshift.likelihood.lane_functions import WIDTH
from selshift.likelihood.lane_order import LaneOrder
from selshift.likelihood.mapping_kernel import (
    FLIPS,
    MATRIX,
    MOST_JUMPS,
    MOST_TERMS,
    ROW,
    STATES,
    map_lanes,
)
from selshift.models.mutation_selection import leaving_rates
from selshift.runtime.lanes import aligned_zeros


class ExpectedHistory(NamedTuple):
    """In float32, to about three figures.

    Attributes:
        counts: How often each change happened, as (site, condition, change).
        times: Branch length spent in each codon, as (site, condition, codon).
        roots: The root's posterior, as (site, codon).
        log_likelihoods: Of each site's tips.
    """

    counts: np.ndarray
    times: np.ndarray
    roots: np.ndarray
    log_likelihoods: np.ndarray


def map_substitutions(
    tree: Tree,
    conditions: np.ndarray,
    alphabet: Alphabet,
    tokens: np.ndarray,
    rates: np.ndarray,
    roots: np.ndarray,
) -> ExpectedHistory:
    """Map one block of sites. A site's result does not depend on the others in the block.

    Args:
        conditions: Each branch's condition, none of them unknown.
        tokens: As (tip, site).
        rates: As (site, condition, change).
        roots: The root's prior, as (site, codon).
    """
    code = alphabet.code
    num_conditions = rates.shape[1]
    cells, flipped_cells = matrix_cells(code)
    diagonal = code.triplets * ROW
    rates = rates.astype(np.float32, copy=False)
    leaving = leaving_rates(code, rates)
    bounds = leaving.max(axis=2, keepdims=True)

    lanes = LaneOrder(bounds.max(axis=(1, 2)))
    lane_bounds = lanes.pack(bounds)
    jumps, stays = lanes.pack(rates) / lane_bounds, 1 - lanes.pack(leaving) / lane_bounds
    forward, backward, slopes = aligned_zeros(
        (3, len(jumps), num_conditions, MATRIX, WIDTH), np.float32
    )
    forward[:, :, cells] = backward[:, :, flipped_cells] = jumps
    forward[:, :, diagonal] = backward[:, :, diagonal] = stays
    root = np.zeros((len(jumps), STATES, WIDTH), np.float32)
    root[:, code.triplets] = lanes.pack(roots)
    scales = np.empty((len(jumps), tree.num_nodes, WIDTH), np.float32)

    lengths = tree.lengths.astype(np.float32)
    terms = most_terms(bounds.max() * lengths)
    scratch = (
        np.empty(tree.num_nodes, np.int64),
        aligned_zeros((MOST_TERMS, WIDTH), np.float32),
        aligned_zeros(((tree.num_nodes + terms + MOST_TERMS) * STATES, WIDTH), np.float32),
    )
    rows = np.where(tree.is_tip, tree.tips_before[:-1], -1)
    shared = tree.parents, lengths, frozen(conditions, np.int64), rows, token_states(alphabet)
    for own in zip(
        lanes.pack(tokens.T, np.uint16),
        lane_bounds,
        forward,
        backward,
        root,
        slopes,
        scales,
        strict=True,
    ):
        arguments: list[np.ndarray] = [*shared, *own, *scratch]
        map_lanes(*arguments)
    return ExpectedHistory(
        counts=lanes.unpack(slopes[:, :, cells] * jumps),
        times=lanes.unpack(slopes[:, :, diagonal] / lane_bounds),
        roots=lanes.unpack(root[:, code.triplets]),
        log_likelihoods=lanes.unpack(np.log(scales).sum(axis=1, dtype=float)),
    )


def most_terms(jumps: np.ndarray) -> int:
    """A bound on the kernel's terms over all branches, from one on each branch's Λt."""
    most = np.minimum(jumps, MOST_JUMPS)
    return int(np.ceil(most + 3.2 * np.sqrt(most) + 5).sum())


@cache
def matrix_cells(code: GeneticCode) -> tuple[np.ndarray, np.ndarray]:
    """Where each change stands in the kernel's matrix, and in its transpose."""
    source, target = code.triplets[code.changes.source], code.triplets[code.changes.target]
    flips = np.searchsorted(FLIPS, source ^ target)
    return source * ROW + flips, target * ROW + flips


@cache
def token_states(alphabet: Alphabet) -> np.ndarray:
    codons = np.arange(len(alphabet.code.codons), dtype=np.uint64)
    states = np.zeros((len(alphabet.codon_sets), STATES), np.float32)
    states[:, alphabet.code.triplets] = alphabet.codon_sets[:, None] >> codons & np.uint64(1)
    return states
