"""A control: how many hits appear when the trait is moved to random clades like the user's?"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.analysis.detection import detect
from selshift.data.dataset import Dataset
from selshift.data.notice import Notice, counted
from selshift.data.painting import Painting
from selshift.data.tree import Tree
from selshift.detectors.columns import P_CALIBRATED
from selshift.detectors.interface import DEFAULT_FDR, Detector, Options
from selshift.detectors.registry import DEFAULT_METHODS, detector
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job

DEFAULT_REPAINTINGS = 40
MOST_REPAINTINGS = 10_000
_STREAM = 4100
_TRIES = 50
_HEADING = "Repainting control: "
_LIKENESS = 0.5  # A clade this far off in log size or log length is e^−½ times as likely.


@dataclass(frozen=True, eq=False)
class Control:
    """What one method found with the user's painting, and with each random one.

    Attributes:
        small_p_shares: With each random painting, the share of p-values under 0.05, or NaN.
    """

    method: str
    fdr: float
    hits: int
    random_hits: np.ndarray
    small_p_shares: np.ndarray

    @property
    def as_many(self) -> int:
        """How many random paintings gave at least as many hits as the user's."""
        return int((self.random_hits >= self.hits).sum())

    @property
    def p(self) -> float:
        return (self.as_many + 1) / (len(self.random_hits) + 1)

    def sentences(self) -> list[str]:
        """The first is the headline."""
        paintings = counted(len(self.random_hits), "random painting")
        lines = [
            f"{detector(self.method).title} finds {counted(self.hits, 'hit')} with your painting. "
            f"{self.as_many:,} of {paintings} gave as many (p = {self.p:.2g}).",
            f"Random paintings gave {self.random_hits.mean():.1f} hits on average, and "
            f"{self.random_hits.max():,} at most.",
        ]
        if not np.isnan(self.small_p_shares).all():
            lines.append(
                f"{np.nanmean(self.small_p_shares):.1%} of their p-values were under 0.05, where "
                "5% is expected if the gene changes with no clade in particular."
            )
        if self.hits and self.p > 0.05:
            lines.append("So the number of hits alone does not tie them to the trait.")
        return lines


def repainting_control(
    dataset: Dataset,
    method: str = DEFAULT_METHODS[0],
    repaintings: int = DEFAULT_REPAINTINGS,
    *,
    options: Options | None = None,
    fdr: float = DEFAULT_FDR,
    calibrate: bool = False,
    job: Job | None = None,
) -> Control:
    """Run a method with the painting, and then with random paintings like it.

    Args:
        method: As after `--method`.
        repaintings: How many random paintings to try. Each takes as long as one run.
        options: The method's options that differ from its defaults.
        calibrate: As for `detect`.
    """
    job, found = job or Job(), detector(method)
    settings = found.settle(options or {})
    if not 1 <= repaintings <= MOST_REPAINTINGS:
        raise SelShiftError(
            f"The number of repaintings must be from 1 to {MOST_REPAINTINGS:,}, not {repaintings}."
        )
    dataset.painting.require_conditions("Repainting at random")
    known = dataset.without_unknown_tips()
    known = known.edited(known.tree.in_name_order)

    def run(number: int) -> tuple[int, float]:
        painted = (
            _repainted(known, found, settings, job.random(_STREAM, number)) if number else known
        )
        part = job.part(number / (repaintings + 1), (number + 1) / (repaintings + 1))
        analysis = detect(
            painted, method, options={method: settings}, fdr=fdr, calibrate=calibrate, job=part
        )
        columns = analysis[method].columns
        p = columns.get(P_CALIBRATED.key, columns.get("p", np.empty(0)))
        p = p[~np.isnan(p)]
        return len(analysis.hits(method)), np.mean(p < 0.05) if len(p) else np.nan

    hits, shares = map(np.array, zip(*map(run, range(repaintings + 1)), strict=True))
    return Control(found.name, fdr, int(hits[0]), hits[1:], shares[1:])


def recorded(analysis: Analysis, control: Control) -> Analysis:
    """The analysis, with a control among its method's results, in place of any earlier one."""
    record = {"fdr": control.fdr, "hits": control.hits, "random_hits": control.random_hits.tolist()}
    notice = Notice("method", _HEADING + " ".join(control.sentences()))
    return _noted(analysis, control.method, notice, {"repainting": {**record, "p": control.p}})


def with_control(analysis: Analysis, repaintings: int, job: Job) -> Analysis:
    """The analysis, with a control of its first method, or a warning of why there is none."""
    name, run = next(iter(analysis.runs.items()))
    try:
        control = repainting_control(
            run.dataset,
            name,
            repaintings,
            options=run.result.options,
            fdr=analysis.fdr,
            calibrate=P_CALIBRATED.key in run.result.columns,
            job=job,
        )
    except SelShiftError as refusal:
        return _noted(analysis, name, Notice("method", f"{_HEADING}{refusal}", warning=True), {})
    return recorded(analysis, control)


def _noted(analysis: Analysis, method: str, notice: Notice, gene: dict[str, Any]) -> Analysis:
    run = analysis.runs[method]
    others = (each for each in run.result.notices if not each.text.startswith(_HEADING))
    result = replace(run.result, gene={**run.result.gene, **gene}, notices=(*others, notice))
    return analysis.with_runs({method: replace(run, result=result)})


def random_painting(tree: Tree, painting: Painting, rng: np.random.Generator) -> Painting:
    """Move each change of condition to a branch like its own, in a clade of the same condition.

    Branches are alike if their clades have about as many tips and about the same length. Changes
    are placed from the largest clade down, so a reversal lands inside a moved origin. A change
    that finds no free branch is left out.

    The clades most like the user's are their own. So by length, the moved origins may hold no
    larger a share of the user's paint than the whole tree does.
    """
    lengths, background = _weights(tree), painting.branches[0]
    traits = np.log([tree.clade_sizes, tree.sum_below(lengths) + lengths.mean() / 10])
    painted = painting.branches != background
    excess = tree.sum_below(lengths * (painted - np.average(painted, weights=lengths)))
    branches, room = np.full(tree.num_nodes, background), 0.0
    # Nothing may land on or above an earlier change, which it would paint over.
    free, nodes = np.arange(tree.num_nodes) > 0, np.arange(tree.num_nodes)
    changes = painting.transitions(tree)
    for change in changes[np.argsort(-tree.clade_sizes[changes], kind="stable")]:
        before = painting.branches[tree.parents[change]]
        costs = excess * (before == background)
        places = np.flatnonzero(free & (branches == before) & (costs <= room))
        if len(places):
            distances = (((traits[:, places] - traits[:, [change]]) / _LIKENESS) ** 2).sum(axis=0)
            place = places[(rng.gumbel(size=len(places)) - distances / 2).argmax()]
            branches[tree.clade(place)] = painting.branches[change]
            free &= (nodes > place) | (tree.clade_ends <= place)
            room -= costs[place]
    return replace(painting, branches=branches)


def _repainted(
    dataset: Dataset, method: Detector, options: Options, rng: np.random.Generator
) -> Dataset:
    """With a random painting that the method accepts, and that is mostly not the user's."""
    own, lengths = dataset.painting.branches, _weights(dataset.tree)
    for _ in range(_TRIES):
        moved = dataset.with_painting(random_painting(dataset.tree, dataset.painting, rng))
        agreement = _agreement(own, moved.painting.branches, lengths)
        if agreement < 0.5 and not method.refusal(moved, options):
            return moved
    raise SelShiftError(
        "This tree has no other clades like the painted ones, so a random painting would only "
        "repeat yours. The control needs a trait that could have arisen elsewhere on the tree."
    )


def _weights(tree: Tree) -> np.ndarray:
    """Each branch's share of the tree's length, and so of its substitutions. None is zero."""
    lengths = tree.lengths + (tree.lengths.mean() / 1000 or 1)
    return lengths / lengths.sum()


def _agreement(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> float:
    """The largest correlation, of either sign, between two paintings' branches in one condition."""
    size = max(first.max(), second.max()) + 1
    a, b = (np.eye(size)[each] - weights @ np.eye(size)[each] for each in (first, second))
    spread = np.sqrt(weights @ (a * a) * (weights @ (b * b)))
    return float((abs(weights @ (a * b)) / np.maximum(spread, 1e-9)).max())
