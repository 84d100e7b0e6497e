"""Simulate a gene under a model with classes of ω = dN/dS."""

import numpy as np
from numpy.typing import ArrayLike

from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.genetic_code import genetic_code
from selshift.data.notice import Notice
from selshift.data.painting import Painting
from selshift.data.tree import Tree
from selshift.models.codon import CodonModel
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift.simulation.blocks import check_size, known_conditions, site_blocks
from selshift.simulation.gillespie import Process, evolve

MAX_RATIO = 1000
_CLASSES, _SITES = 9011, 9012


def simulate_omega(
    tree: Tree,
    painting: Painting,
    sites: ArrayLike,
    omegas: ArrayLike,
    *,
    kappa: float = 2.0,
    model: CodonModel | None = None,
    job: Job | None = None,
) -> Dataset:
    """Evolve codons along a tree whose lengths are substitutions per codon, as in codeml.

    The sites whose ω differs between conditions are the data set's `true_shifts`.

    Args:
        sites: The number of sites in each class. They are shuffled.
        omegas: For each class, either one ω or a row with one for each condition.
        kappa: The ratio of transitions to transversions.
        model: The genetic code and codon frequencies; standard and equal by default.
    """
    job = job or Job()
    if model is None:
        size = len(genetic_code().codons)
        model = CodonModel(genetic_code(), np.full(size, 1 / size))
    sizes, ratios = _checked_classes(sites, omegas, painting.num_conditions)
    if not 0 < kappa <= MAX_RATIO:
        raise SelShiftError(f"κ must be above 0 and at most {MAX_RATIO}, not {kappa:g}.")
    conditions = known_conditions(tree, painting)
    check_size(tree, int(sizes.sum()))

    # In each condition the classes share one scaling, to a mean rate of 1.
    means = np.average(model.mean_rate(kappa, ratios), axis=0, weights=sizes)
    matrices = model.matrices(kappa, ratios) / means[:, None, None]
    process = Process.of_matrices(matrices.reshape(-1, *matrices.shape[2:]), model.frequencies)
    classes = site_classes(sizes, job)
    regimes = np.arange(ratios.size).reshape(ratios.shape)[classes]

    def evolve_block(block: slice) -> np.ndarray:
        rng = job.random(_SITES, block.start)
        return evolve(tree, conditions, process, regimes[block], rng).tips

    states = np.hstack(job.map(evolve_block, site_blocks(tree, *regimes.shape)))
    shifted = np.ptp(ratios[:, np.unique(conditions[1:])], axis=1)[classes] > 0
    text = f"These data are simulated (ω model, seed {job.seed})."
    return Dataset(
        Alignment.from_codons(tree.tip_names, states, model.code.number),
        tree,
        painting,
        title="Simulated gene (ω model)",
        notices=(Notice("read", text),),
        true_shifts=tuple((np.flatnonzero(shifted) + 1).tolist()),
    )


def site_classes(sizes: np.ndarray, job: Job) -> np.ndarray:
    """The class of each site that `simulate_omega` evolves with this job's seed."""
    return job.random(_CLASSES).permutation(np.arange(len(sizes)).repeat(sizes))


def _checked_classes(
    sites: ArrayLike, omegas: ArrayLike, num_conditions: int
) -> tuple[np.ndarray, np.ndarray]:
    sizes, ratios = np.atleast_1d(sites), np.atleast_1d(np.asarray(omegas, float))
    if sizes.ndim != 1 or sizes.dtype.kind not in "iu" or (sizes < 0).any():
        raise SelShiftError("Give a whole number of sites, zero or more, for each class.")
    if ratios.shape not in ((len(sizes),), (len(sizes), num_conditions)):
        raise SelShiftError(
            f"Give one ω for each of the {len(sizes)} classes, "
            f"or a row with one for each of the {num_conditions} conditions."
        )
    if not ((ratios >= 0) & (ratios <= MAX_RATIO)).all():
        raise SelShiftError(f"Every ω must be from 0 to {MAX_RATIO}.")
    return sizes, np.broadcast_to(ratios.reshape(len(sizes), -1), (len(sizes), num_conditions))
