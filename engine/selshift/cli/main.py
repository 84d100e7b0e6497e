"""The entry point of the `selshift` command."""

import atexit
import gc
import io
import multiprocessing
import os
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()  # In a bundle, a scan's workers start here.
    # Our own threads do the parallel work, and BLAS's would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if arguments is None:
        # Combing numba's many objects for cycles, at import and at exit, takes a fifth of a run.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
        for stream in sys.stdout, sys.stderr:
            # Windows would write files and pipes in a code page that has no ω.
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        from selshift.cli.commands import run

        return run(arguments)
    except KeyboardInterrupt:  # Once a command runs, typer does this.
        return 130
