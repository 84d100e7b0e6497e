"""What every simulation checks first, and how its sites are shared among threads."""

import numpy as np

from selshift.data.notice import counted
from selshift.data.painting import UNKNOWN, Painting
from selshift.data.tree import Tree
from selshift.runtime.errors import SelShiftError

MAX_SITES = 1_000_000
MAX_CELLS = 1_000_000_000
MAX_DEPTH = 50


def check_size(tree: Tree, num_sites: int) -> None:
    """Refuse what cannot be simulated, or not in reasonable time."""
    if not 1 <= num_sites <= MAX_SITES:
        raise SelShiftError(f"A gene must have from 1 to {MAX_SITES:,} sites, not {num_sites:,}.")
    if num_sites * tree.num_tips > MAX_CELLS:
        raise SelShiftError(
            f"{num_sites:,} sites of {tree.num_tips:,} sequences are more than the limit of "
            f"{MAX_CELLS:,} codons."
        )
    check_lengths(tree)
    if tree.depths.max() > MAX_DEPTH:
        raise SelShiftError(
            f"A tip is {tree.depths.max():,.4g} from the root, and the limit is {MAX_DEPTH}. "
            "Branch lengths are read as mutations per base; if these are years, give the "
            "mutation rate as the scale."
        )


def check_lengths(tree: Tree) -> None:
    if missing := int(np.sum(~(tree.lengths >= 0))):
        raise SelShiftError(
            f"Simulation needs branch lengths, and on {counted(missing, 'branch', 'branches')} "
            "the length is missing or negative."
        )
    if not tree.lengths.any():
        raise SelShiftError("Every branch has length zero, so nothing would evolve.")


def scaled(tree: Tree, scale: float) -> Tree:
    if not 0 < scale < np.inf:
        raise SelShiftError(f"The scale of the branch lengths must be above zero, not {scale:g}.")
    return tree.with_lengths(tree.lengths * scale)


def known_conditions(tree: Tree, painting: Painting) -> np.ndarray:
    """Each branch's condition. A tip whose condition is unknown goes on in its parent's."""
    if len(painting.branches) != tree.num_nodes:
        raise SelShiftError("The painting belongs to another tree.")
    branches = painting.branches
    return np.where(branches == UNKNOWN, branches[tree.parents], branches)


def site_blocks(tree: Tree, num_sites: int, num_conditions: int) -> list[slice]:
    """Runs of sites that each take a fraction of a second and a few megabytes."""
    steps_per_site = tree.num_nodes + 100 * tree.total_length
    size = max(1, min(int(2e7 / steps_per_site), 5000 // num_conditions))
    return [slice(start, start + size) for start in range(0, num_sites, size)]
