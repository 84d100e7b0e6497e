"""`selshift-gui --self-test`: does this installation work, on this computer?

It does what a user would, on the example, and so reaches the libraries that load late.
"""

import gzip
import os
import platform
import shutil
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

import selshift
from selshift.detectors.registry import DEFAULT_METHODS, DETECTORS
from selshift_gui.panels.manual import licences_page, show_manual
from selshift_gui.style.theme import ICONS
from selshift_gui.warmup import EVIDENCE, TREE, receipt
from selshift_gui.window import MainWindow

if TYPE_CHECKING:
    from selshift import Analysis, Dataset

Result = TypeVar("Result")

_PATIENCE = 900  # seconds, for any one check
_SCANNED_GENES = 3
_BRIEF = {"diffsel": {"draws": 200, "max_iterations": 200}}  # Its chains would take a minute.


def self_test(folder: Path) -> bool:
    """Whether every check passes. Each adds a line to the screen and to `report.txt`."""
    folder.mkdir(parents=True)
    # The user's settings, recent files and recovery copies stay untouched.
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    checks, passed = _Checks(folder), True
    with (folder / "report.txt").open("w", encoding="utf-8") as report:

        def say(line: str) -> None:
            for stream in filter(None, (report, sys.stdout)):  # Windows gives a window no stdout.
                print(line, file=stream, flush=True)

        say(f"SelShift {selshift.__version__} on {platform.platform()}")
        for title, check in checks.in_order().items():
            start = time.monotonic()
            try:
                verdict, detail = "ok", check()
                checks.raise_window_error()
            except Exception:
                verdict, detail, passed = "FAILED", "\n" + traceback.format_exc(), False
            say(f"{verdict:7}{title:15}{time.monotonic() - start:6.1f} s  {detail}")
        checks.close()
        say("Everything works." if passed else "Some checks failed.")
    return passed


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise AssertionError(complaint)


class _Checks:
    """Each returns what it saw, or raises."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._errors = folder, list[BaseException]()
        sys.excepthook = lambda kind, error, trace: self._errors.append(error)

    def in_order(self) -> dict[str, Callable[[], str]]:
        return {
            "window": self._show_window,
            "first result": self._press_run,
            "manual": self._read_manual,
            "tree": partial(self._in_background, self._infer_tree, TREE),
            **{n: partial(self._in_background, partial(self._detect, n), n) for n in DETECTORS},
            "exports": partial(self._in_background, self._export, EVIDENCE),
            "scan": partial(self._in_background, self._scan, *DEFAULT_METHODS),
        }

    def raise_window_error(self) -> None:
        if self._errors:
            raise self._errors.pop()

    def close(self) -> None:
        if document := self._window.document:
            document.mark_saved(document.analysis, self._folder / "example.selshift")
        self._window.close()

    @cached_property
    def _window(self) -> MainWindow:
        window = MainWindow()
        window.runner.failed.connect(self._errors.append)
        return window

    @cached_property
    def _example(self) -> "Dataset":
        return selshift.example()

    @property
    def _analysis(self) -> "Analysis":
        assert self._window.document
        return self._window.document.analysis

    def _wait_for(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            self.raise_window_error()
            _require(time.monotonic() < deadline, "It did not finish.")
            loop = QEventLoop()
            QTimer.singleShot(20, loop.quit)
            loop.exec()

    def _in_background(self, work: Callable[[], Result], *kernels: str) -> Result:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(self._window.warmup.wait, selshift.Job(), *kernels)
            outcome = pool.submit(work)
            self._wait_for(outcome.done)
            return outcome.result()

    def _show_window(self) -> str:
        self._window.show()
        self._wait_for(self._window.windowHandle().isExposed)
        _require(not QIcon(str(ICONS / "selshift.svg")).pixmap(32).isNull(), "Icons do not draw.")
        return f"on {QApplication.platformName()}"

    def _press_run(self) -> str:
        window = self._window
        window.opener.open_example()
        window.warmup.start()
        self._wait_for(lambda: window.workbench)
        assert window.workbench
        window.workbench.running.run.trigger()
        self._wait_for(lambda: self._analysis.runs)
        kept = all(receipt(method).exists() for method in self._analysis.runs)
        _require(kept, "Kernels could not be compiled in the background, or could not be kept.")
        return ", ".join(self._analysis.runs)

    def _read_manual(self) -> str:
        self._wait_for(lambda: not self._window.runner.tasks)
        self._window.grab().save(str(self._folder / "window.png"))
        manual = show_manual(self._window)
        count = manual.contents.count()
        _require("Paint" in manual.reader.toPlainText(), "The tutorial is missing.")
        manual.go_to(licences_page())
        _require("general public" in manual.reader.toPlainText().lower(), "No licence.")
        manual.close()
        return f"{count} pages"

    def _detect(self, name: str) -> str:
        result = selshift.detect(self._example, name, options={name: _BRIEF.get(name, {})})[name]
        if "lnl_null" in result.gene:  # The example has shifts, and no positive selection.
            _require(result.gene["lnl_alt"] > result.gene["lnl_null"] - 0.01, "The null wins.")
            return f"lnL {result.gene['lnl_alt']:.1f}"
        best = np.argsort(-result.columns["score"])[:10] + 1
        true = int(np.isin(best, self._example.true_shifts or ()).sum())
        _require(true >= 4, f"Only {true} of the best 10 sites are truly shifted.")
        return f"{true} of the best 10 sites are truly shifted"

    def _infer_tree(self) -> str:
        from selshift.phylogeny.splits import robinson_foulds

        found = selshift.infer_tree(self._example, search="spr").tree
        wrong = robinson_foulds(found, self._example.tree, normalised=True)
        _require(wrong < 0.4, f"{wrong:.0%} of the branches are wrong.")
        return f"{1 - wrong:.0%} of the true branches"

    def _export(self) -> str:
        from selshift.report.export import FORMATS

        folder = self._folder / "exports"
        selshift.export(self._analysis, folder / "reference.fasta")
        name, sequence = (folder / "reference.fasta").read_text("utf-8").split()[:2]
        (folder / "reference.fasta").write_text(f"{name}\n{sequence}\n", "utf-8")
        analysis = selshift.number_sites(self._analysis, folder / "reference.fasta")
        formats = [each for each in FORMATS.values() if each.group != "Rivals"]
        for each in formats:
            selshift.export(analysis, folder / f"example{each.endings[0]}", format=each.name)
        reopened = selshift.open_analysis(folder / "example.selshift")
        _require(reopened.runs.keys() == analysis.runs.keys(), "The saved file lost results.")
        return f"{len(formats)} formats"

    def _scan(self) -> str:
        """Through the `selshift` command, from compressed genes and a workbook of traits."""
        import xlsxwriter

        from selshift.formats.writers import fasta_text, newick_text

        folder, gene = self._folder / "génome à scanner", self._example
        (folder / "genes").mkdir(parents=True)
        for number in range(_SCANNED_GENES):
            text = fasta_text(gene.alignment.with_sites(slice(number, None, _SCANNED_GENES)))
            (folder / f"genes/gène {number}.fasta.gz").write_bytes(gzip.compress(text.encode()))
        (folder / "tree.nwk").write_text(newick_text(gene.tree), "utf-8")
        with xlsxwriter.Workbook(folder / "traits.xlsx") as workbook:
            sheet = workbook.add_worksheet()
            sheet.write_column(0, 0, ["species", *gene.tree.tip_names])
            sheet.write_column(0, 1, ["trait", *gene.tip_conditions.tolist()])

        places = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
        command = [shutil.which("selshift", path=places) or "selshift", "scan", "genes", "tree.nwk"]
        ended = subprocess.run(
            [*command, "--traits", "traits.xlsx", "--threads", "2", "-o", "results"],
            cwd=folder,
            input="",
            capture_output=True,
            encoding="utf-8",
            timeout=_PATIENCE,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        _require(ended.returncode == 0, ended.stderr)
        scan = selshift.open_scan(folder / "results")
        _require(scan.record["genes"]["done"] == _SCANNED_GENES, scan.summary)
        _require(scan.sites("gène 0").num_rows, "The table of sites is empty.")
        return scan.summary
