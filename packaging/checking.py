"""Run a bundle's self-test."""

import os
import shutil
import subprocess
from pathlib import Path

from layout import work_folder


def self_test(program: Path) -> None:
    """Its report and pictures stay in the build's folder."""
    folder = work_folder() / "self-test"
    shutil.rmtree(folder, ignore_errors=True)
    bare = os.environ | {"PATH": os.defpath}  # Windows would find a missing library on the path.
    command = program, "--self-test", folder
    ended = subprocess.run(command, env=bare, capture_output=True, input=b"")
    for report in folder.glob("report.txt"):
        print(report.read_text("utf-8"))
    if ended.returncode:
        errors = ended.stderr.decode(errors="replace")
        raise SystemExit(f"{errors}\nThe self-test ended with status {ended.returncode}.")
