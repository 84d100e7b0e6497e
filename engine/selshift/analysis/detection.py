"""Run detectors on a data set."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from selshift.analysis.analysis import Analysis, Run
from selshift.data.dataset import Dataset
from selshift.detectors.calibration import run_calibrated
from selshift.detectors.columns import P_CALIBRATED
from selshift.detectors.interface import DEFAULT_FDR, Options
from selshift.detectors.profile_bayes.detector import PROFILE_BAYES
from selshift.detectors.registry import DEFAULT_METHODS, detector
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job, single_blas_thread


def detect(
    dataset: Dataset,
    methods: str | Sequence[str] = DEFAULT_METHODS,
    *,
    options: Mapping[str, Options] | None = None,
    fdr: float = DEFAULT_FDR,
    calibrate: bool = False,
    job: Job | None = None,
) -> Analysis:
    """Find the sites whose amino-acid preferences differ between the painted conditions.

    Args:
        dataset: From `load`, `simulate` or `example`.
        methods: One name or several, as after `--method`.
        options: For each method's name, the options that differ from its defaults.
        fdr: The false discovery rate at which sites are hits.
        calibrate: Add calibrated p and q to the site tests even if Profile Bayes does not run.
        job: Threads, seed, progress and cancellation.
    """
    analysis = Analysis(dataset, fdr=fdr)
    runs = run_methods(dataset, methods, options=options, calibrate=calibrate, job=job)
    return analysis.with_runs(dict(runs))


def run_methods(
    dataset: Dataset,
    methods: str | Sequence[str],
    *,
    options: Mapping[str, Options] | None = None,
    calibrate: bool = False,
    job: Job | None = None,
) -> Iterator[tuple[str, Run]]:
    """Yield each method's name and run as it finishes, so that cancelling keeps finished work.

    Every method and option is checked before the first one starts.
    """
    job = job or Job()
    names = [methods] if isinstance(methods, str) else methods
    detectors = {found.name: found for found in map(detector, names)}
    chosen = {detector(name).name: values for name, values in (options or {}).items()}
    if not detectors:
        raise SelShiftError("Choose at least one method.")
    if idle := sorted(chosen.keys() - detectors.keys()):
        raise SelShiftError(f"Options were given for {idle[0]}, which is not being run.")
    settings = {name: found.settle(chosen.get(name, {})) for name, found in detectors.items()}
    known = dataset.without_unknown_tips()
    for found in detectors.values():
        if refusal := found.refusal(known, settings[found.name]):
            raise SelShiftError(refusal)

    # Rounding and random draws must not depend on the order in which the tree is drawn.
    known = known.edited(known.tree.in_name_order)
    wanting = [name for name, found in detectors.items() if P_CALIBRATED in found.columns]
    simulates = PROFILE_BAYES.name in detectors or (calibrate and bool(wanting))
    if simulates and (refusal := PROFILE_BAYES.objection(known)):
        raise SelShiftError(refusal)
    # Profile Bayes goes first, since its null sample serves the others.
    steps = list(dict.fromkeys([PROFILE_BAYES.name] * simulates + [*detectors]))
    null = None
    for index, name in enumerate(steps):
        title = detectors[name].title if name in detectors else "Calibration"
        part = job.part(index / len(steps), (index + 1) / len(steps), title)
        part.report(0)
        with single_blas_thread():
            if name == PROFILE_BAYES.name:
                from selshift.detectors.profile_bayes.analysis import analyse, null_sample

                if name not in detectors:
                    null = null_sample(known, part)
                    continue
                result, null = analyse(known, part)
            elif null and name in wanting:
                result = run_calibrated(detectors[name], known, settings[name], null, part)
            else:
                result = detectors[name].run(known, settings[name], part)
        part.report(1)
        yield name, Run(replace(result, options=settings[name]), dataset, job.seed)
