"""Run detectors on a data set."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from selshift.analysis.analysis import Analysis, Run
from selshift.data.dataset import Dataset
from selshift.detectors.calibration import run_calibrated
from selshift.detectors.columns import P_CALIBRATED
from selshift.detectors.interface import DEFAULT_FDR, Options
from selshift.detectors.profile_bayes.detector import PROFILE_BAYES
from selshift.detectors.registry import default_methods, detector
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job, single_blas_thread

if TYPE_CHECKING:
    from selshift.detectors.profile_bayes.analysis import FittedGene


def detect(
    dataset: Dataset,
    methods: str | Sequence[str] | None = None,
    *,
    options: Mapping[str, Options] | None = None,
    fdr: float = DEFAULT_FDR,
    calibrate: bool = False,
    job: Job | None = None,
) -> Analysis:
    """Find the sites whose amino-acid preferences differ between the painted conditions.

    Args:
        dataset: From `load`, `simulate` or `example`.
        methods: One name or several, as after `--method`. By default Profile Bayes and Pelican,
            or for a continuous trait Pelican alone.
        options: For each method's name, the options that differ from its defaults.
        fdr: The false discovery rate at which sites are hits.
        calibrate: Add calibrated p and q to the site tests even if Profile Bayes does not run.
            A continuous trait always has them.
        job: Threads, seed, progress and cancellation.
    """
    analysis = Analysis(dataset, fdr=fdr)
    methods = default_methods(dataset.painting) if methods is None else methods
    runs = run_methods(dataset, methods, options=options, calibrate=calibrate, job=job)
    return analysis.with_runs(dict(runs))


def run_methods(
    dataset: Dataset,
    methods: str | Sequence[str],
    *,
    options: Mapping[str, Options] | None = None,
    calibrate: bool = False,
    simulate: bool = True,
    near: Mapping[str, Run] | None = None,
    job: Job | None = None,
) -> Iterator[tuple[str, Run]]:
    """Yield each method's name and run as it finishes, so that cancelling keeps finished work.

    Every method and option is checked before the first one starts.

    Args:
        simulate: If false, nothing is calibrated, and Profile Bayes gives neither p-values nor
            profiles. That is for callers that share `null_scores` between genes.
        near: Runs of the same options on a similar tree, from which fits may start.
    """
    job = job or Job()
    known, settings = checked(dataset, methods, options)
    wanting = [name for name in settings if P_CALIBRATED in detector(name).columns]
    calibrate |= dataset.gradient is not None  # No χ² describes a sigmoid's statistic.
    # Profile Bayes goes first, since its null sample serves the others.
    fits = PROFILE_BAYES.name in settings or (calibrate and simulate and bool(wanting))
    steps = list(dict.fromkeys([PROFILE_BAYES.name] * fits + [*settings]))
    null = None
    for index, name in enumerate(steps):
        title = detector(name).title if name in settings else "Calibration"
        part = job.part(index / len(steps), (index + 1) / len(steps), title)
        part.report(0)
        with single_blas_thread():
            if name not in settings:
                null = _fitted(known, part.part(0, 0.9)).null_sample(part.part(0.9, 1))
                continue
            if name == PROFILE_BAYES.name and simulate:
                from selshift.detectors.profile_bayes.analysis import analyse

                result, null = analyse(known, part)
            elif name == PROFILE_BAYES.name:
                result = _fitted(known, part).result(None, part.part(1, 1))
            elif null and name in wanting:
                result = run_calibrated(detector(name), known, settings[name], null, part)
            elif near and (resume := detector(name).resume):
                result = resume(known, settings[name], part, near[name].result.fit)
            else:
                result = detector(name).run(known, settings[name], part)
        part.report(1)
        yield name, Run(replace(result, options=settings[name]), dataset, job.seed)


def null_scores(
    dataset: Dataset,
    methods: str | Sequence[str],
    *,
    options: Mapping[str, Options] | None = None,
    job: Job | None = None,
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """The scores and log weights of the null sample, for each method that `detect` calibrates.

    Join those of like genes, and give them to `NullTail.of`.
    """
    job = job or Job()
    known, settings = checked(dataset, methods, options)
    scores = {}
    with single_blas_thread():
        gene = _fitted(known, job.inner())
        null = gene.null_sample(job.inner())
        for index, (name, chosen) in enumerate(settings.items()):
            part = job.part(index / len(settings), (index + 1) / len(settings))
            if name == PROFILE_BAYES.name:
                scores[name] = gene.scores_of(null, part)
            elif P_CALIBRATED in detector(name).columns:
                scores[name] = detector(name).run(null.dataset, chosen, part).columns["score"]
    return {name: (values, null.log_weights) for name, values in scores.items()}


def settled_methods(
    methods: str | Sequence[str], options: Mapping[str, Options] | None
) -> dict[str, Options]:
    """Every option of each method, by the method's proper name."""
    names = [methods] if isinstance(methods, str) else methods
    detectors = {found.name: found for found in map(detector, names)}
    chosen = {detector(name).name: values for name, values in (options or {}).items()}
    if not detectors:
        raise SelShiftError("Choose at least one method.")
    if idle := sorted(chosen.keys() - detectors.keys()):
        raise SelShiftError(f"Options were given for {idle[0]}, which is not being run.")
    return {name: found.settle(chosen.get(name, {})) for name, found in detectors.items()}


def checked(
    dataset: Dataset, methods: str | Sequence[str], options: Mapping[str, Options] | None
) -> tuple[Dataset, dict[str, Options]]:
    """The data set as detectors take it, and every option of each method."""
    settings, known = settled_methods(methods, options), dataset.without_unknown_tips()
    for name, chosen in settings.items():
        if refusal := detector(name).refusal(known, chosen):
            raise SelShiftError(refusal)
    # Rounding and random draws must not depend on the order in which the tree is drawn.
    return known.edited(known.tree.in_name_order), settings


def _fitted(dataset: Dataset, job: Job) -> "FittedGene":
    from selshift.detectors.profile_bayes.analysis import FittedGene

    if refusal := PROFILE_BAYES.objection(dataset):
        raise SelShiftError(refusal)
    return FittedGene(dataset, job)
