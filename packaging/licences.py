"""The licences of everything in a bundle, as pages of its manual."""

import platform
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path

from layout import ROOT, SYSTEM, VERSION, output

_LICENCE_FILE = re.compile(r"(?i)^(licen[cs]e|copying|copyright|notice)(?!.*\.pyc?$)")
_QT = ("pyside6_essentials", "shiboken6")

_INTRODUCTION = f"""# Licences

SelShift {VERSION} is free software under the [GNU General Public License](../LICENSE), version 3 or
later, with no warranty. Its source is published beside each download. Its
[model tables](models.md), [measured profiles](profiles.md) and [examples](examples.md) have their
own credits.

It contains the works below. Qt and Qt for Python are copyright The Qt Company Ltd and
other contributors, and are used under version 3 of the GPL. [Their source](https://code.qt.io) and
the [licences of their parts](https://doc.qt.io/qt-6/licenses-used-in-qt.html) are published by Qt.

| Work | Version | Licence |
|---|---|---|
"""


def write_licences(folder: Path, sources: Iterable[str]) -> None:
    """List the works that own the files in `sources`. Fails if one has no licence to show."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name in "models", "profiles", "examples":
        shutil.copy(
            ROOT / "resources/selshift_resources" / name / "README.md", folder / f"{name}.md"
        )
    paths = {Path(source) for source in sources}
    works = {"Python": (platform.python_version(), _python_licence())}
    for found in distributions():
        files = [Path(str(file.locate())) for file in found.files or ()]
        if found.name != "selshift" and not paths.isdisjoint(files):
            works[found.name] = found.version, _licence_files(found, files)
    if SYSTEM == "linux":
        works |= _debian_packages(path for path in paths if path.parts[1:2] in [("lib",), ("usr",)])

    rows = []
    for name, (version, files) in sorted(works.items(), key=lambda work: work[0].lower()):
        if not files:
            raise SystemExit(f"{name} is in the bundle, but has no licence file.")
        texts = dict.fromkeys(file.read_text("utf-8", "replace") for file in files)
        (folder / f"{name}.txt").write_text(f"\n\n{'=' * 72}\n\n".join(texts), "utf-8")
        rows.append(f"| {name} | {version} | [Text]({name}.txt) |\n")
    (folder / "README.md").write_text(_INTRODUCTION + "".join(rows), "utf-8")


def _licence_files(found: Distribution, files: list[Path]) -> list[Path]:
    if found.name.lower() in _QT:  # Their wheels name the licence, but do not hold it.
        return [ROOT / "LICENSE"]
    return [file for file in files if _LICENCE_FILE.match(file.name) and file.exists()]


def _python_licence() -> list[Path]:
    folders = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    return [file for folder in folders for file in folder.glob("LICENSE*.txt")]


def _debian_packages(paths: Iterable[Path]) -> dict[str, tuple[str, list[Path]]]:
    """The owners of the system's libraries among `paths`."""
    libraries = {path.resolve() for path in paths if path.match("*-linux-gnu/lib*.so*")}
    listing = output("dpkg-query", "--search", *(f"*/{p.parent.name}/{p.name}" for p in libraries))
    return {
        name: (
            output("dpkg-query", "--show", "--showformat=${Version}", name),
            [Path("/usr/share/doc", name, "copyright")],
        )
        for name in set(re.findall(r"(?m)^([^: ]+):", listing))
    }
