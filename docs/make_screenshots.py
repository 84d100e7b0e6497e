"""Redraw docs/images by following the tutorial in the real window.

Run as `python -m docs.make_screenshots [FOLDER]`, where FOLDER has the sedges' `codons.fasta` and
`tree.nhx`. It needs no display.
"""

import os
import sys
import tempfile
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["QT_SCALE_FACTOR"] = "2"
os.environ["QT_LOGGING_RULES"] = "default.warning=false"

from PIL import Image
from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.simulated_genome import TREE, write_genome
from benchmarks.timing import SHARED_DATA
from selshift import scan_genes
from selshift_gui.main import prepare
from tests.gui.driver import Driver

IMAGES = Path(__file__).parent / "images"


def photograph(user, name, widget=None):
    QTest.qWait(50)
    user.settle()
    path = IMAGES / f"{name}.png"
    (widget or user.window).grab().save(str(path))
    # A palette makes the file a third of the size, and the window has few colours.
    with Image.open(path) as image:
        small = image.convert("RGB").quantize(
            256, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE
        )
    small.save(path, optimize=True)


def follow_tutorial(user, folder):
    user.open(folder / "codons.fasta", folder / "tree.nhx")
    *groups, last = user.document.painting.origins(user.document.tree)[::-1]
    user.menu("Paint", "Clear All")
    for node in groups:
        user.click_branch(node)
    user.bench.session.rows.scroll_to(0)
    QTest.mouseMove(user.bench.tree, user.bench.tree.position_of(last))
    photograph(user, "painting")
    user.click_branch(last)

    user.menu("Analysis", "What Can")
    user.confirm()
    photograph(user, "power", user.dialog)
    user.dialog.reject()

    user.menu("Analysis", "Number Sites")
    user.dialog.row.setCurrentText("Ele.bal4")
    user.dialog.first.setValue(453)
    user.confirm()
    user.click(user.bench.tool_bar.run)
    photograph(user, "window")

    user.menu("File", "Export", "Figure")
    photograph(user, "figure", user.dialog)
    user.dialog.reject()

    for step in ("Theme", "Dark"), ("Whole Tree",), ("Go to the Gene",):
        user.menu("View", *step)
    photograph(user, "gene")


def scan_simulated_genome(user, folder):
    write_genome(folder / "genes", 200, shifted_share=0.02)
    scan_genes(folder / "genes", TREE, output=folder / "results", methods="pelican")
    user.open(folder / "results")
    window = user.window.opener.scans.shown
    window.resize(1300, 680)
    photograph(user, "scan", window)


def main():
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED_DATA / "cyperaceae"
    with tempfile.TemporaryDirectory() as settings:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
        prepare(QApplication([]))
        user = Driver(1366, 800)
        follow_tutorial(user, folder)
        scan_simulated_genome(user, Path(settings))
        user.close()


if __name__ == "__main__":
    main()
