"""Run detectors on a data set."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from selshift.analysis.analysis import Analysis, Run
from selshift.data.dataset import Dataset
from selshift.detectors.interface import DEFAULT_FDR, Options
from selshift.detectors.registry import DEFAULT_METHODS, detector
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job, single_blas_thread


def detect(
    dataset: Dataset,
    methods: str | Sequence[str] = DEFAULT_METHODS,
    *,
    options: Mapping[str, Options] | None = None,
    fdr: float = DEFAULT_FDR,
    job: Job | None = None,
) -> Analysis:
    """Find the sites whose amino-acid preferences differ between the painted conditions.

    Args:
        dataset: From `load`, `simulate` or `example`.
        methods: One name or several, as after `--method`.
        options: For each method's name, the options that differ from its defaults.
        fdr: The false discovery rate at which sites are hits.
        job: Threads, seed, progress and cancellation.
    """
    analysis = Analysis(dataset, fdr=fdr)
    return analysis.with_runs(dict(run_methods(dataset, methods, options=options, job=job)))


def run_methods(
    dataset: Dataset,
    methods: str | Sequence[str],
    *,
    options: Mapping[str, Options] | None = None,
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
    for index, (name, found) in enumerate(detectors.items()):
        part = job.part(index / len(detectors), (index + 1) / len(detectors), found.title)
        part.report(0)
        with single_blas_thread():
            result = found.run(known, settings[name], part)
        part.report(1)
        yield name, Run(replace(result, options=settings[name]), dataset, job.seed)
