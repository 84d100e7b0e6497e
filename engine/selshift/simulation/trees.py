"""Painted trees to simulate on, and the statistics that describe a painted tree."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from selshift.data.painting import BACKGROUND, Painting
from selshift.data.tree import Tree
from selshift.runtime.errors import SelShiftError

RECIPES = (
    "terminal:TRANSITIONS",
    "clades:TRANSITIONS",
    "scaled:FACTOR",
    "birth-death:TIPS:ORIGINS",
    "rodents-stand-in",
)
MAX_TIPS = 20_000
_LEVELS, _LENGTH = 7, 0.01


class Design(NamedTuple):
    """A tree and its painting."""

    tree: Tree
    painting: Painting


class TreeStatistics(NamedTuple):
    """The columns of table 1 in Duchemin et al. (2023), and the number of origins.

    Attributes:
        depth: The most branches between the root and a tip.
        transitions: Changes of condition, losses included.
        subtree_length: The length of the foreground, per origin.
    """

    depth: int
    tips: int
    transitions: int
    origins: int
    branch_length: float
    foreground_branch_length: float
    subtree_length: float


def tree_statistics(tree: Tree, painting: Painting) -> TreeStatistics:
    foreground = tree.lengths[1:][painting.branches[1:] > BACKGROUND]
    origins = len(painting.origins(tree))
    return TreeStatistics(
        int(tree.sum_above(np.ones(tree.num_nodes, int)).max()) - 1,
        tree.num_tips,
        len(painting.transitions(tree)),
        origins,
        float(tree.lengths[1:].mean()),
        float(foreground.sum()) / max(1, len(foreground)),
        float(foreground.sum()) / max(1, origins),
    )


def terminal_transitions(transitions: int) -> Design:
    """Figure 3a: a balanced tree of 128 tips, with evenly spaced tips in the foreground."""
    return _balanced(transitions, clade_size=1)


def equal_foreground(transitions: int) -> Design:
    """Figure 3b: half of the tips and of the length are foreground, in clades of one size."""
    if transitions not in 2 ** np.arange(_LEVELS):
        raise SelShiftError(f"Equal clades need 1, 2, 4, … or 64 transitions, not {transitions}.")
    tree, painting = _balanced(transitions, clade_size=2 ** (_LEVELS - 1) // transitions)
    totals = np.bincount(painting.branches, tree.lengths)
    lengths = tree.lengths * tree.total_length / 2 / totals[painting.branches]
    return Design(tree.with_lengths(lengths), painting)


def scaled_lengths(factor: float) -> Design:
    """Figure 3c: four foreground clades of eight tips, with every length multiplied."""
    if not 0 < factor <= 100:
        raise SelShiftError(f"The factor must be above 0 and at most 100, not {factor:g}.")
    tree, painting = _balanced(4, clade_size=8)
    return Design(tree.with_lengths(tree.lengths * factor), painting)


def birth_death(
    tips: int,
    origins: int,
    rng: np.random.Generator,
    *,
    extinction: float = 0.5,
    height: float = 0.3,
    foreground: float = 0.25,
) -> Design:
    """A random tree of living species, with the foreground in separate clades.

    Args:
        extinction: The rate of death, as a share of the rate of birth.
        height: The distance from the root to every tip.
        foreground: About what share of the tips is in the foreground.
    """
    if not 3 <= tips <= MAX_TIPS:
        raise SelShiftError(f"A random tree must have from 3 to {MAX_TIPS:,} tips, not {tips:,}.")
    if not 1 <= origins <= tips // 2:
        raise SelShiftError(f"{tips:,} tips can hold 1 to {tips // 2:,} origins, not {origins:,}.")
    if not (0 <= extinction < 1 and height > 0):
        raise SelShiftError("Extinction must be from 0 to under 1, and the height above 0.")
    # Given the tree's age, the splits between neighbouring tips are independent (Gernhard 2008).
    quantiles = rng.random() ** (1 / tips) * rng.random(tips - 1)
    ages = np.log((1 - extinction * quantiles) / (1 - quantiles))
    tree = _from_splits(ages * height / ages.max())
    size = max(1.0, foreground * tips / origins)
    return Design(tree, _paint_clades(tree, [size] * origins, rng))


def rodents_stand_in() -> Design:
    """A random tree with the statistics that the paper gives for its Rodents tree."""
    for seed in count():
        rng = np.random.default_rng(seed)
        tree = birth_death(32, 1, rng, extinction=0).tree
        painting = _paint_clades(tree, [2.0] * 2 + [1.0] * 8, rng)
        if tree_statistics(tree, painting).depth == 11 and painting.branches.sum() == 14:
            break
    foreground = 14 * 0.0252
    wanted = np.array([62 * 0.0192 - foreground, foreground])
    factors = wanted / np.bincount(painting.branches, tree.lengths)
    return Design(tree.with_lengths(tree.lengths * factors[painting.branches]), painting)


def made_tree(recipe: str, rng: np.random.Generator) -> Design | None:
    """The tree that one of `RECIPES` describes, or None if the text is not a recipe."""
    family, *numbers = recipe.lower().split(":")
    spelling = next((r for r in RECIPES if r.partition(":")[0] == family), None)
    if spelling is None:
        return None
    makers: dict[str, Callable[..., Design]] = {
        "terminal": terminal_transitions,
        "clades": equal_foreground,
        "scaled": scaled_lengths,
        "birth-death": partial(birth_death, rng=rng),
        "rodents-stand-in": rodents_stand_in,
    }
    with suppress(ValueError):
        if len(numbers) == spelling.count(":"):
            return makers[family](*map(float if family == "scaled" else int, numbers))
    raise SelShiftError(f"There is no file '{recipe}'. For a synthetic tree, write {spelling}.")


def _balanced(transitions: int, clade_size: int) -> Design:
    tips = 2**_LEVELS
    if not 1 <= transitions <= tips // 2:
        raise SelShiftError(f"There can be 1 to {tips // 2} transitions, not {transitions}.")
    splits = np.arange(1, tips)
    tree = _from_splits(splits & -splits)
    tree = tree.with_lengths(np.full(tree.num_nodes, _LENGTH))
    clades = np.flatnonzero(tree.clade_sizes == clade_size)
    branches = np.zeros(tree.num_nodes, int)
    for node in clades[np.arange(transitions) * len(clades) // transitions]:
        branches[tree.clade(node)] = 1
    return Design(tree, Painting.of(branches))


def _from_splits(ages: np.ndarray) -> Tree:
    """The tree in which tips i and i + 1 last shared an ancestor `ages[i]` ago."""
    heights = np.zeros(2 * len(ages) + 1)
    heights[1::2] = ages
    parents, spine = np.full(len(heights), -1), list[int]()
    for node, height in enumerate(heights):
        below = None
        while spine and heights[spine[-1]] < height:
            below = spine.pop()
        if below is not None:
            parents[below] = node
        parents[node] = spine[-1] if spine else -1
        spine.append(node)
    digits = len(str(len(ages) + 1))
    labels = ["" if i % 2 else f"sim{i // 2 + 1:0{digits}}" for i in range(len(heights))]
    return Tree.from_parents(parents, heights[parents] - heights, labels).tree


def _paint_clades(tree: Tree, sizes: list[float], rng: np.random.Generator) -> Painting:
    """Clades of about these numbers of tips, of which no two are nested or sisters."""
    branches, free = np.zeros(tree.num_nodes, int), np.arange(tree.num_nodes) > 0
    luck = rng.random(tree.num_nodes)
    for size in sizes:
        if not free.any():
            raise SelShiftError(f"This tree has no room for {len(sizes):,} separate origins.")
        misfit = np.abs(np.log(tree.clade_sizes / size)) + luck / 2
        node = int(np.where(free, misfit, np.inf).argmin())
        branches[tree.clade(node)] = 1
        free[tree.clade(node)] = free[tree.children(tree.parents[node])] = False
        free[:node] &= tree.clade_ends[:node] <= node
    return Painting.of(branches)
