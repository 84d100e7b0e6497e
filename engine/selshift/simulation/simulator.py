"""Simulate a gene under mutation and selection, as in Duchemin et al. (2023)."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.genetic_code import genetic_code
from selshift.data.gradient import Gradient
from selshift.data.notice import Notice, counted
from selshift.data.painting import BACKGROUND, Painting
from selshift.data.tree import Tree
from selshift.models.preferences import as_profiles, measured_profiles
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift.simulation.blocks import check_size, known_conditions, scaled, site_blocks
from selshift.simulation.continuous import graded
from selshift.simulation.cpg import evolve_with_cpg
from selshift.simulation.gillespie import evolve
from selshift.simulation.oracle import Oracle, has_oracle
from selshift.simulation.scenario import STRENGTHS, Scenario
from selshift.simulation.truth import Truth

_MEAN_GAP_CODONS = 10
_SATURATED_BRANCH = 2.0
# Random streams, apart from those of a detector that later gets the same seed.
_TRUTH, _SITES, _GAPS, _TRAIT = 9001, 9002, 9003, 9004


@dataclass(frozen=True, eq=False)
class Simulation:
    """A simulated gene, and what really happened to it.

    Attributes:
        oracle: If it was asked for and exists, each site's log Bayes factor for a shift, from the
            true list of profiles and the complete history.
    """

    dataset: Dataset
    truth: Truth
    seed: int
    oracle: np.ndarray | None = None

    @property
    def shifted(self) -> np.ndarray:
        """Whether each site really shifted."""
        return self.truth.shifted


def simulate(
    tree: Tree,
    painting: Painting,
    null: int = 270,
    shifted: int = 30,
    scenario: Scenario | str = "shift",
    *,
    profiles: ArrayLike | None = None,
    scale: float = 1.0,
    code: int = 1,
    oracle: bool = False,
    job: Job | None = None,
) -> Simulation:
    """Evolve codons along a painted tree, whose lengths are mutations per base.

    Args:
        null: The number of sites under the same selection on every branch.
        shifted: The number of sites under other selection in each foreground condition.
        scenario: A `Scenario`, or names as after `--scenario`, such as "gbgc+cpg".
        profiles: Amino-acid preferences to draw from, as rows in the order ACDEFGHIKLMNPQRSTVWY.
        scale: What multiplies the branch lengths.
        code: The number of the NCBI genetic code.
        oracle: Whether to score the sites with the oracle too.
        job: Threads, seed, progress and cancellation.
    """
    job = job or Job()
    scenario = Scenario.named(scenario) if isinstance(scenario, str) else scenario
    tree = scaled(tree, scale)
    check_simulation(tree, painting, null, shifted, scenario)
    conditions, shares = known_conditions(tree, painting), None
    if painting.trait or scenario.gradient:
        scenario = replace(scenario, gradient=scenario.gradient or STRENGTHS["gradient"].usual)
        painting, conditions, shares = graded(tree, painting, scenario.gradient, job.random(_TRAIT))
    truth = Truth.draw(
        scenario,
        genetic_code(code),
        measured_profiles() if profiles is None else as_profiles(profiles),
        null,
        shifted,
        painting.num_conditions,
        job.random(_TRUTH),
    )
    truth = replace(truth, shares=shares)
    judge = Oracle(truth, conditions[0]) if oracle and has_oracle(scenario) else None

    # The draws must not depend on the order in which the tree is drawn.
    ordered, sources = tree.in_name_order
    states, scores = _evolve(ordered, conditions[sources], truth, judge, job)
    states = states[np.argsort(sources[ordered.tips])]
    alignment = Alignment.from_codons(tree.tip_names, states, code)
    if scenario.gaps:
        alignment = _with_gaps(alignment, scenario.gaps, job.random(_GAPS))
    dataset = Dataset(
        alignment,
        tree,
        painting,
        title=f"Simulated gene ({scenario.title})",
        notices=_notices(tree, null, shifted, scenario, job.seed),
        true_shifts=tuple((np.flatnonzero(truth.shifted) + 1).tolist()),
    )
    return Simulation(dataset, truth, job.seed, scores)


def check_simulation(
    tree: Tree, painting: Painting, null: int, shifted: int, scenario: Scenario
) -> None:
    """Refuse what `simulate` could not do, without doing anything."""
    if min(null, shifted) < 0:
        raise SelShiftError("The numbers of null and shifted sites must be zero or more.")
    check_size(tree, null + shifted)
    conditions = known_conditions(tree, painting)
    if shifted and not (scenario.shift or scenario.relax):
        raise SelShiftError("With no shift and no relaxation, no site can be a shifted one.")
    if painting.trait or scenario.gradient:
        if scenario.cpg != 1:
            raise SelShiftError("The CpG scenario needs conditions, and not a continuous trait.")
        if painting.trait and not Gradient(tree, painting.trait).varies:
            raise SelShiftError(f"{painting.trait.name!r} is the same at every tip.")
        return
    needs_foreground = shifted or scenario.gbgc or scenario.cpg != 1
    if needs_foreground and not (conditions[1:] > BACKGROUND).any():
        raise SelShiftError(
            "No branch is in the foreground, so nothing can change there. "
            "Paint the branches that have the trait, or give a trait table."
        )
    if shifted and np.ptp(conditions) == 0:
        raise SelShiftError(
            "Every branch is in the same foreground condition, so no site can shift. "
            "Leave the branches that lack the trait in the background."
        )


def _evolve(
    tree: Tree, conditions: np.ndarray, truth: Truth, oracle: Oracle | None, job: Job
) -> tuple[np.ndarray, np.ndarray | None]:
    """The codons as (tip, site), and the oracle's scores."""
    if truth.scenario.cpg != 1:
        tips, history = evolve_with_cpg(
            tree, conditions, truth, job.random(_SITES), job, history=oracle is not None
        )
        return tips, oracle.log_bayes_factors(history) if oracle else None

    num_sites, num_conditions = truth.picks.shape
    num_conditions = num_conditions if truth.shares is None else len(truth.shares)
    tips, scores = np.empty((tree.num_tips, num_sites), np.uint8), np.empty(num_sites)

    def evolve_block(sites: slice) -> None:
        tips[:, sites], history = evolve(
            tree,
            conditions,
            *truth.regimes(sites),
            job.random(_SITES, sites.start),
            site_rates=truth.site_rates[sites],
            history=oracle is not None,
        )
        if oracle:
            scores[sites] = oracle.log_bayes_factors(history)

    job.map(evolve_block, site_blocks(tree, num_sites, num_conditions))
    return tips, scores if oracle else None


def _with_gaps(alignment: Alignment, share: float, rng: np.random.Generator) -> Alignment:
    """Cut each sequence into random stretches, and lose each with probability `share`."""
    tokens = alignment.tokens.copy()
    for row in np.argsort(alignment.names):
        stretches = np.cumsum(rng.random(alignment.num_sites) < 1 / _MEAN_GAP_CODONS)
        tokens[row, (rng.random(stretches[-1] + 1) < share)[stretches]] = alignment.alphabet.gap
    return alignment.with_tokens(tokens)


def _notices(
    tree: Tree, null: int, shifted: int, scenario: Scenario, seed: int
) -> tuple[Notice, ...]:
    notices = [
        Notice(
            "read",
            f"These data are simulated ({scenario.title}, seed {seed}): {tree.num_tips:,} "
            f"sequences of {counted(null + shifted, 'codon')}, of which {shifted:,} shifted.",
        )
    ]
    if (typical := np.median(tree.lengths[1:])) > _SATURATED_BRANCH:
        text = (
            f"A typical branch has {typical:.3g} mutations per base, so the sequences are "
            "saturated. If the lengths are times, give the mutation rate as the scale."
        )
        notices.append(Notice("read", text, warning=True))
    return tuple(notices)
