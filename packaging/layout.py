"""Where a build puts things, and what it calls them."""

import subprocess
import sys
import tomllib
from pathlib import Path

from selshift.version import __version__ as VERSION

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
DIST = ROOT / "dist"
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
SUMMARY = PYPROJECT["project"]["description"]
SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")

# Upgrading and uninstalling delete this folder, so its name is one that nothing else has.
CONTENTS = "selshift-runtime"


def work_folder(system: str = SYSTEM) -> Path:
    return ROOT / "build" / system


def bundle(system: str = SYSTEM) -> Path:
    return work_folder(system) / "frozen" / ("SelShift.app" if system == "macos" else "SelShift")


def icons(system: str = SYSTEM) -> Path:
    return work_folder(system) / "icons"


def download(ending: str) -> Path:
    DIST.mkdir(exist_ok=True)
    return DIST / f"SelShift-{VERSION}-{ending}"


def run(*command: str | Path, cwd: Path | None = None) -> None:
    subprocess.run(command, check=True, cwd=cwd)


def output(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.check_output(command, text=True, cwd=cwd).strip()
