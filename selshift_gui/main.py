"""The entry point of `selshift-gui`."""

import argparse
import multiprocessing
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from selshift.version import __version__

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication


def main(arguments: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    parser = argparse.ArgumentParser(prog="selshift-gui", description="Open SelShift's window.")
    parser.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="an alignment, a tree and perhaps a trait table, in any order; or a saved analysis",
    )
    parser.add_argument("--example", action="store_true", help="open the simulated example")
    parser.add_argument(
        "--self-test",
        type=Path,
        metavar="DIR",
        help="check this installation, and leave a report in the new folder DIR",
    )
    parser.add_argument("--version", action="version", version=f"SelShift {__version__}")
    asked = parser.parse_args(arguments)
    if sum(map(bool, (asked.files, asked.example, asked.self_test))) > 1:
        parser.error("give only one of files, --example and --self-test")
    if asked.self_test and asked.self_test.exists():
        parser.error(f"{asked.self_test} exists already; name a new folder")
    platform_is_named = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    if sys.platform == "linux" and not platform_is_named:
        if not asked.self_test:
            parser.exit(1, "There is no display for a window. Use the selshift command instead.\n")
        os.environ["QT_QPA_PLATFORM"] = "offscreen"

    # Our own threads do the parallel work, and BLAS's would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    application = QApplication(sys.argv[:1])
    prepare(application)
    if asked.self_test:
        from selshift_gui.self_test import self_test

        return 0 if self_test(asked.self_test) else 1

    from selshift_gui.finder import FinderFiles
    from selshift_gui.messages import show_error
    from selshift_gui.window import MainWindow

    window = MainWindow()
    sys.excepthook = lambda kind, error, traceback: show_error(window, error)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would never see KeyboardInterrupt.
    if sys.platform == "darwin":
        application.installEventFilter(FinderFiles(window, window.opener.open_files))
    window.show()
    if asked.example:
        window.opener.open_example()
    elif asked.files:
        window.opener.open_files(asked.files)
    QTimer.singleShot(100, window, window.warmup.start)
    return application.exec()


def prepare(application: "QApplication") -> None:
    """Give the application its name, its look, and a share of Python beside the workers."""
    from PySide6.QtGui import QFontDatabase, QIcon

    from selshift_gui.settings import settings
    from selshift_gui.style.theme import ICONS, apply_theme

    # Drawing gives up the GIL hundreds of times, and by default waits 5 ms for it each time.
    sys.setswitchinterval(1e-4)
    application.setApplicationName("SelShift")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("selshift")  # Wayland finds the icon by it.
    if not (sys.platform == "darwin" and hasattr(sys, "frozen")):  # The Dock has the bundle's.
        application.setWindowIcon(QIcon(str(ICONS / "selshift.svg")))
    application.setStyle("Fusion")
    # Qt's fallback where a desktop names no font is too wide for a dense window.
    if application.font().family() in ("Sans Serif", "DejaVu Sans") and QFontDatabase.hasFamily(
        "Inter"
    ):
        typeface = application.font()
        typeface.setFamily("Inter")
        application.setFont(typeface)
    apply_theme(str(settings().value("theme", "system")))
