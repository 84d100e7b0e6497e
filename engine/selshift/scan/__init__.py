"""Many genes on one species tree: on this computer's cores, or on a Dask cluster."""

from typing import TYPE_CHECKING, Any

from selshift.runtime.files import PathLike
from selshift.runtime.job import Job

if TYPE_CHECKING:  # Arrow takes a moment to load, so only a scan loads it.
    from selshift.scan.results import ScanResults


def scan_genes(
    folder: PathLike,
    tree: PathLike,
    traits: PathLike | None = None,
    *,
    output: PathLike,
    scheduler: str | None = None,
    job: Job | None = None,
    **settings: Any,
) -> "ScanResults":
    """Analyse every alignment in a folder, or go on from where an earlier call stopped.

    The work is done in other processes, so a script calls this under `if __name__ == "__main__":`.

    Args:
        folder: The alignments, one a gene.
        tree: The species tree's file, or a folder with a tree for each gene.
        traits: A table from which to paint the tree.
        output: The folder for the results.
        scheduler: The address of a Dask scheduler; otherwise `job.threads` processes are started.
        job: Workers, seed, progress and cancellation.
        settings: Any of `detect`'s `methods`, `options`, `fdr` and `calibrate`; `load`'s choices,
            with `cds` a folder; and `prefilter`, `paralogues`, `min_foreground`, `min_background`
            and `min_origins`, as in `selshift scan`.
    """
    from selshift.scan.scanning import Scan

    job = job or Job()
    scan = Scan.prepare(folder, tree, traits, output=output, job=job.part(0, 0.02), **settings)
    return scan.run(scheduler, job.part(0.02, 1))


def open_scan(folder: PathLike) -> "ScanResults":
    """The results of a finished scan."""
    from selshift.scan.results import ScanResults

    return ScanResults.open(folder)
