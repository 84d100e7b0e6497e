"""An NSIS installer for one user, signed if the environment names a certificate."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from checking import self_test
from layout import CONTENTS, PACKAGING, SYSTEM, VERSION, bundle, download, icons, run

WINDOW = "selshift-gui.exe"

_INSTALLER = "windows-setup.exe"
_SUSPENDED = 4
_UNINSTALL_KEY = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\SelShift"
_OPEN_KEY = r"Software\Classes\SelShift.Analysis\shell\open\command"


def details(program: str) -> Any:
    """What Explorer and the task manager show of a program."""
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, VERSION.split(".")[:3]), 0)
    texts = {
        "FileDescription": "SelShift",
        "FileVersion": VERSION,
        "OriginalFilename": f"{program}.exe",
        "ProductName": "SelShift",
        "ProductVersion": VERSION,
    }
    english = info.StringTable("040904B0", [info.StringStruct(*item) for item in texts.items()])
    translation = info.VarStruct("Translation", [0x0409, 0x04B0])
    return info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers),
        [info.StringFileInfo([english]), info.VarFileInfo([translation])],
    )


def pack() -> Iterator[Path]:
    installer, folder = download(_INSTALLER), bundle("windows")
    names = {
        "VERSION": VERSION,
        "BUNDLE": folder,
        "CONTENTS": CONTENTS,
        "ICON": icons("windows") / "selshift.ico",
        "OUTPUT": installer,
    }
    if thumbprint := os.environ.get("WINDOWS_CERTIFICATE_THUMBPRINT"):
        stamp = "/tr", os.environ["WINDOWS_TIMESTAMP_URL"], "/td", "sha256"
        sign = "signtool", "sign", "/sha1", thumbprint, "/fd", "sha256", *stamp
        run(*sign, *folder.glob("*.exe"))
        names["SIGN"] = " ".join(sign)
    options = [f"-D{name}={value}" for name, value in names.items()]
    if SYSTEM != "windows":  # Wine may have no 32-bit half, and Windows's NSIS has no other.
        options.append("-XTarget amd64-unicode")
    run("makensis", "-V2", "-WX", *options, PACKAGING / "windows/installer.nsi")
    yield installer


def verify() -> None:
    """Install, upgrade, test and uninstall. This replaces any SelShift that the user has."""
    menu = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/SelShift.lnk")
    with tempfile.TemporaryDirectory() as parent:
        folder = Path(parent, "à l'écart", "SelShift")
        # NSIS takes a folder as the rest of the line, without quotes.
        install = f'"{download(_INSTALLER)}" /S /D={folder}'
        subprocess.run(install, check=True)
        own, stale = folder / "mine.selshift", folder / CONTENTS / "stale.dll"
        own.touch()
        stale.touch()
        subprocess.run(install, check=True)
        assert own.exists() and not stale.exists() and menu.exists()
        assert _registered(r"Software\Classes\.selshift") == "SelShift.Analysis"
        assert _registered(_OPEN_KEY) == f'"{folder / WINDOW}" "%1"'
        assert _registered(_UNINSTALL_KEY, "DisplayVersion") == VERSION

        self_test(folder / WINDOW)

        # Windows runs a copy of the uninstaller too, but would not wait for it.
        uninstaller = shutil.copy(folder / "uninstall.exe", parent)
        uninstall = f'"{uninstaller}" /S _?={folder}'
        # Neither may touch a SelShift that is running.
        window = subprocess.Popen([folder / WINDOW], creationflags=_SUSPENDED)
        try:
            assert all(subprocess.run(each).returncode for each in (install, uninstall))
        finally:
            window.kill()
            window.wait()
        subprocess.run(uninstall, check=True)
        assert list(folder.iterdir()) == [own] and not menu.exists()
        assert not any(map(_registered, (r"Software\Classes\.selshift", _OPEN_KEY)))
        assert not _registered(_UNINSTALL_KEY, "DisplayVersion")
    print("Installed, upgraded, tested and uninstalled.")


def _registered(key: str, name: str = "") -> str | None:
    if sys.platform == "win32":
        import winreg

        with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
            return winreg.QueryValueEx(opened, name)[0]
    return None
