"""The entry point of the `selshift` command."""

import multiprocessing
import os
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()  # In a bundle, a scan's workers start here.
    # Our own threads do the parallel work, and BLAS's would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from selshift.cli.commands import run

    return run(arguments)
