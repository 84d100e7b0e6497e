"""Measure detectors on simulated genes."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike

from selshift.analysis.detection import detect
from selshift.data.dataset import Dataset
from selshift.data.painting import Painting
from selshift.data.tree import Tree
from selshift.detectors.columns import P_CALIBRATED, P
from selshift.detectors.interface import DEFAULT_FDR, Detector, Options
from selshift.detectors.registry import DEFAULT_METHODS, detector
from selshift.formats.files import about
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift.simulation import Scenario, Simulation, simulate
from selshift.simulation.accuracy import Estimate, precision_recall_auc, proportion
from selshift.simulation.oracle import oracle_q_values
from selshift.simulation.simulator import check_simulation
from selshift.simulation.trees import scaled_lengths

LEVELS = (0.05, 0.01, 0.001)
ORACLE, LIMIT = "oracle", "Limit"
# These take tens of times as long as the others, so they can be given fewer sites.
SLOW_METHODS = ("branch-site", "diffsel")


class Case(NamedTuple):
    """A gene to simulate, on a named tree.

    Attributes:
        part: Its figure or table, if it is one of the paper's experiments.
        left_out: The methods not to run on it.
    """

    name: str
    tree: Tree
    painting: Painting
    null: int
    shifted: int
    scenario: Scenario = Scenario()
    part: str = ""
    left_out: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Measurement:
    """How one method, or the oracle, did on one simulated gene.

    Attributes:
        null: The number of null sites that it was given; `shifted` likewise.
        found: The share of the shifted sites that it called at the false discovery rate.
        false_share: The share of its calls that were null sites.
        false_positives: For each of `LEVELS`, the share of null sites with p at or under it.
        variable_false_positives: The same among null sites with more than one amino acid.
        seconds: Processor time, over all threads and without compilation.
        refusal: Why the method could not run, if so.
    """

    case: Case
    method: str
    title: str
    null: int = 0
    shifted: int = 0
    auc: Estimate = field(default_factory=Estimate)
    calls: int | None = None
    found: Estimate = field(default_factory=Estimate)
    false_share: Estimate = field(default_factory=Estimate)
    false_positives: tuple[float, ...] = (np.nan,) * len(LEVELS)
    variable_false_positives: tuple[float, ...] = (np.nan,) * len(LEVELS)
    seconds: float = np.nan
    refusal: str = ""


def benchmark(
    cases: Sequence[Case],
    methods: Sequence[str] = DEFAULT_METHODS,
    *,
    profiles: ArrayLike | None = None,
    code: int = 1,
    options: Mapping[str, Options] | None = None,
    calibrate: bool = False,
    slow_sites: int | None = None,
    job: Job | None = None,
) -> list[Measurement]:
    """Simulate each case once, and measure every method and the oracle on it.

    Args:
        options: For each method's name, the options that differ from its defaults.
        calibrate: Whether site tests are judged by calibrated p-values, or as published.
        slow_sites: The most sites that `SLOW_METHODS` are given. The oracle is then scored on
            that sample too.
    """
    job = job or Job()
    detectors = list({found.name: found for found in map(detector, methods)}.values())
    if slow_sites is not None and slow_sites < 20:
        raise SelShiftError(f"Slow methods need at least 20 sites, not {slow_sites}.")
    for case in cases:
        with about(case.name):
            check_simulation(case.tree, case.painting, case.null, case.shifted, case.scenario)
    # This refuses bad options before the long work, and keeps compilation out of the times.
    tiny = simulate(*scaled_lengths(1), 18, 2, profiles=profiles, job=job.inner()).dataset
    warm = detect(
        tiny, methods, options=options, calibrate=calibrate, job=job.part(0, 0.01, "Preparing")
    )

    def measure(case: Case, part: Job) -> Iterator[Measurement]:
        gene = simulate(
            case.tree,
            case.painting,
            case.null,
            case.shifted,
            case.scenario,
            profiles=profiles,
            code=code,
            oracle=True,
            job=part.part(0, 0.05),
        )
        # Cases share their sites' profiles, so each has its own sample, lest all share its luck.
        rng = job.random(9051, crc32(f"{case.name} {case.scenario.title}".encode()))
        every, sample = np.arange(len(gene.shifted)), _sample(gene.shifted, slow_sites, rng)
        running = [found for found in detectors if found.name not in case.left_out]
        for index, found in enumerate(running):
            share = part.part(0.05, 1).part(index / len(running), (index + 1) / len(running))
            sites = sample if found.name in SLOW_METHODS else every
            yield _run(case, gene, sites, found, warm[found.name].options, calibrate, share)
        if gene.oracle is None:
            return
        sampled = len(sample) < len(every) and any(d.name in SLOW_METHODS for d in running)
        for sites in [every, sample] if sampled else [every]:
            scores, shifted = gene.oracle[sites], gene.shifted[sites]
            hits = oracle_q_values(scores, shifted.mean()) <= DEFAULT_FDR
            blank = Measurement(case, ORACLE, _title(LIMIT, gene, sites))
            yield _scored(blank, shifted, scores, hits)

    done: dict[Case, list[Measurement]] = {}  # Two parts may share an experiment.
    measurements: list[Measurement] = []
    work = np.cumsum([0, *(c.tree.num_tips * (c.null + c.shifted) for c in cases)])
    bounds = 0.01 + 0.99 * work / max(1, work[-1])
    for case, start, stop in zip(cases, bounds, bounds[1:], strict=False):
        experiment = case._replace(part="")
        if experiment not in done:
            done[experiment] = list(measure(case, job.part(start, stop, "Simulating")))
        measurements += (replace(measured, case=case) for measured in done[experiment])
    return measurements


def _run(
    case: Case,
    gene: Simulation,
    sites: np.ndarray,
    method: Detector,
    options: Options,
    calibrate: bool,
    job: Job,
) -> Measurement:
    alignment, shifted = gene.dataset.alignment.with_sites(sites), gene.shifted[sites]
    blind = Dataset(alignment, gene.dataset.tree, gene.dataset.painting)
    title = method.title + ", calibrated" * (calibrate and P_CALIBRATED in method.columns)
    blank, start = Measurement(case, method.name, _title(title, gene, sites)), time.process_time()
    try:
        result = detect(
            blind, method.name, options={method.name: options}, calibrate=calibrate, job=job
        )[method.name]
    except SelShiftError as refusal:
        return replace(blank, refusal=str(refusal))
    timed = replace(blank, seconds=time.process_time() - start)
    measured = _scored(timed, shifted, result.columns["score"], method.hits(result, DEFAULT_FDR))

    p = result.columns.get(P_CALIBRATED.key, result.columns.get(P.key))
    if p is None:
        return measured
    counts = alignment.residue_counts(np.zeros(alignment.num_sequences, int), 1)
    variable = np.count_nonzero(counts[:, 0], axis=1) > 1
    return replace(
        measured,
        false_positives=_rates(p[~shifted]),
        variable_false_positives=_rates(p[~shifted & variable]),
    )


def _title(method: str, gene: Simulation, sites: np.ndarray) -> str:
    return f"{method} ({len(sites):,} sites)" if len(sites) < len(gene.shifted) else method


def _sample(shifted: np.ndarray, cap: int | None, rng: np.random.Generator) -> np.ndarray:
    """Sites of each kind, in the gene's proportions."""
    share = min(1, (cap or len(shifted)) / len(shifted))
    kinds = (rng.permutation(np.flatnonzero(kind)) for kind in (shifted, ~shifted))
    return np.sort(np.concatenate([sites[: round(share * len(sites))] for sites in kinds]))


def _scored(
    blank: Measurement, shifted: np.ndarray, scores: np.ndarray, hits: np.ndarray
) -> Measurement:
    return replace(
        blank,
        null=int((~shifted).sum()),
        shifted=int(shifted.sum()),
        auc=precision_recall_auc(scores, shifted),
        calls=int(hits.sum()),
        found=proportion(hits[shifted]),
        false_share=proportion(~shifted[hits]),
    )


def _rates(p: np.ndarray) -> tuple[float, ...]:
    return tuple(proportion(p <= level).value for level in LEVELS)
