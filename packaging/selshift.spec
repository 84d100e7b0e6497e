"""The one PyInstaller recipe: the window and the command, sharing a folder. Run by build.py."""

import os
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.datastruct import Tree
from PyInstaller.building.osx import BUNDLE
from PyInstaller.utils.hooks import collect_data_files, copy_metadata

sys.path.insert(0, SPECPATH)  # noqa: F821

import for_linux
import for_macos
import for_windows
import trimming
from artwork import write_icons
from layout import CONTENTS, PACKAGING, PYPROJECT, ROOT, SYSTEM, VERSION, icons, work_folder
from licences import write_licences
from selshift.report.provenance import versions

write_icons(icons())
entry = PACKAGING / "entry"
manual = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]

found = Analysis(
    [entry / "window.py", entry / "command.py"],
    pathex=[ROOT, ROOT / "engine", ROOT / "resources"],
    datas=[
        (ROOT / "resources/selshift_resources", "selshift_resources"),
        *collect_data_files("Bio.Align.substitution_matrices"),
        *((ROOT / a, b if (ROOT / a).is_dir() else Path(b).parent) for a, b in manual.items()),
        # run.json records these libraries' versions.
        *(
            each
            for name in versions().keys() - {"selshift", "python"}
            for each in copy_metadata(name)
        ),
    ],
    hiddenimports=["selshift_resources", "scipy.linalg.cython_blas", "scipy.linalg.cython_lapack"],
    excludes=trimming.MODULES,
    runtime_hooks=[str(entry / "library_path.py")] * (SYSTEM == "linux"),
    hooksconfig={"matplotlib": {"backends": ["Agg", "pdf", "svg"]}},
    # Bytecode for a quick start from a read-only folder, and source for the kernels' cache keys.
    module_collection_mode={"selshift": "pyz+py"},
)
if SYSTEM == "linux":
    found.exclude_system_libraries(trimming.SYSTEM_LIBRARIES)
files = [each for each in found.binaries + found.datas if trimming.is_wanted(each[0])]

licences = work_folder() / "licences"
write_licences(licences, [source for _, source, _ in [*files, *found.pure, *found.scripts]])
archive = PYZ(found.pure)
signing = {
    "codesign_identity": os.environ.get("MACOS_SIGNING_IDENTITY") or None,
    "entitlements_file": str(PACKAGING / "macos/entitlements.plist"),
}


def program(name, other_script, console):
    # PyInstaller's hook would have matplotlib list the fonts again at every start.
    unwanted = other_script, "pyi_rth_mplconfig"
    particular = {}
    if SYSTEM == "windows":
        particular = {"icon": str(icons() / "selshift.ico"), "version": for_windows.details(name)}
    return EXE(
        archive,
        [script for script in found.scripts if script[0] not in unwanted],
        name=name,
        console=console,
        exclude_binaries=True,
        contents_directory=CONTENTS,
        **particular,
        **(signing if SYSTEM == "macos" else {}),
    )


folder = COLLECT(
    program("selshift", "window", console=True),
    program("selshift-gui", "command", console=False),
    files,
    Tree(str(licences), prefix="selshift_resources/manual/licences"),
    name="SelShift",
)
if SYSTEM == "linux":
    for_linux.strip_symbols()
if SYSTEM == "macos":
    BUNDLE(
        folder,
        name="SelShift.app",
        icon=str(icons() / "selshift.icns"),
        bundle_identifier=for_macos.IDENTIFIER,
        version=VERSION,
        info_plist=for_macos.INFO,
    )
