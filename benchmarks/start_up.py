"""`selshift detect` on a small gene as a whole process: with an empty cache, and then warm."""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import SHARED_DATA, program_seconds


def main():
    gene = SHARED_DATA.parent / "input-cases" / "clean"
    program = Path(sys.executable).with_name("selshift")
    print(f"{'Methods':10} First run, s  Later runs, s")
    for name, options in ("default", []), ("pelican", ["--method", "pelican"]):
        with tempfile.TemporaryDirectory() as folder:
            command = [program, "detect", gene / "alignment.fasta", gene / "tree.nhx", *options]
            environment = os.environ | {"NUMBA_CACHE_DIR": folder}
            first, *later = (
                program_seconds([*command, "-o", Path(folder, "out")], env=environment)[0]
                for _ in range(6)
            )
        print(f"{name:10} {first:12.1f}  {sorted(later)[2]:13.2f}")


if __name__ == "__main__":
    main()
