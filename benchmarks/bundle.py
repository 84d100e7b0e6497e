"""The Linux bundle beside the pip installation. Run `make bundle` first.

Each starts with no compiled kernels. The window and the first result are timed from the launch to
their lines in the self-test's report, and `selshift example` as a whole process after that.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import program_seconds

BUNDLE = Path(__file__).parents[1] / "build/linux/frozen/SelShift"


def first_start(folder, scratch, environment):
    command = [folder / "selshift-gui", "--self-test", scratch / "test"]
    start, moments = time.perf_counter(), []
    with subprocess.Popen(
        command,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
    ) as process:
        process.stdout.readline()
        for _ in range(2):
            line = process.stdout.readline()
            assert line.startswith("ok"), line
            moments.append(time.perf_counter() - start)
        os.killpg(process.pid, signal.SIGKILL)
    return moments


def main():
    print(f"{'Seconds':8}{'window':>8}{'first result':>14}{'example':>9}{'its CPU':>9}")
    for title, folder in ("bundle", BUNDLE), ("pip", Path(sys.executable).parent):
        with tempfile.TemporaryDirectory() as scratch:
            environment = os.environ | {"NUMBA_CACHE_DIR": scratch}
            window, result = first_start(folder, Path(scratch), environment)
            command = [folder / "selshift", "example"]
            wall, processor = min(program_seconds(command, env=environment) for _ in range(3))
        print(f"{title:8}{window:8.2f}{result:14.1f}{wall:9.2f}{processor:9.2f}")


if __name__ == "__main__":
    main()
