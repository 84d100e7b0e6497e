"""Timing and reporting that every benchmark shares."""

import subprocess
import time
from pathlib import Path

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def best_seconds(function, repeats=5):
    """The shortest wall time of several calls, after one that compiles and warms up."""
    function()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def program_seconds(command, **options):
    """The wall time and the processor time of a program."""
    import resource  # Windows lacks it, and tests import this module.

    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True, **({"capture_output": True} | options))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return time.perf_counter() - start, processor
