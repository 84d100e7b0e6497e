"""How soon the window appears and answers. Run as `python -m benchmarks.window`.

The large data set is simulated. An answer is timed from the event until it has been drawn, in a
window of 1366 by 740 points; set QT_SCALE_FACTOR=2 for a high-density screen.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from PySide6.QtCore import QPoint, QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from selshift.analysis.detection import detect
from selshift.analysis.examples import example
from selshift.detectors.registry import DEFAULT_METHODS
from selshift.runtime.job import Job
from selshift.simulation import simulate
from selshift.simulation.trees import birth_death
from selshift_gui.main import prepare
from tests.gui.driver import LEFT, PLAIN, Driver

TIPS = SITES = 5000
REPEATS = 9

# The real entry point, watched by a timer that presses Run as soon as the example is open.
LAUNCH = """
import sys, time
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication
from selshift_gui.main import main

def watch():
    (window,) = [w for w in QApplication.topLevelWidgets() if w.inherits("QMainWindow")]
    document = window.document
    steps = window.isVisible(), document, document and document.analysis.runs
    if steps[len(times)]:
        times.append(time.time())
        if len(times) == 2:
            window.workbench.running.run.trigger()
    if len(times) < 3:
        return QTimer.singleShot(5, watch)
    print(*times)
    document.mark_saved(document.analysis, None)
    window.close()

times, run = [], QApplication.exec
QApplication.exec = lambda self: (QTimer.singleShot(0, watch), run())[1]
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
main(["--example"])
"""


def launch(folder):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    start = time.time()
    output = subprocess.check_output([sys.executable, "-c", LAUNCH, folder], env=environment)
    return [float(moment) - start for moment in output.split()]


def pause():
    """QTest.qWait would hold the GIL, and starve the workers."""
    time.sleep(0.001)
    QApplication.processEvents()


def answer(act):
    """The median and the longest wait, and the median processor time, in milliseconds."""
    waits, work = [], []
    for repeat in range(REPEATS):
        QApplication.processEvents()
        start, used = time.perf_counter(), time.thread_time()
        act(repeat)
        QApplication.processEvents()
        waits.append(time.perf_counter() - start)
        work.append(time.thread_time() - used)
    return 1000 * np.median(waits), 1000 * max(waits), 1000 * np.median(work)


def interactions(user):
    bench, document = user.bench, user.document
    tree, rows, rng = bench.tree, bench.session.rows, np.random.default_rng(1)

    def somewhere(_):
        return tree.position_of(rows.layout.leaves[rng.choice(rows.visible[2:-2])])

    def click(widget, position):
        QTest.mouseClick(widget, LEFT, PLAIN, position)

    table = bench.table.view
    return {
        "paint": lambda i: click(tree, somewhere(i)),
        "hover": lambda i: QTest.mouseMove(tree, somewhere(i)),
        "scroll rows": lambda i: rows.scroll_to(rng.uniform(0, rows.overflow)),
        "scroll columns": lambda i: bench.alignment.scroll_bar.setValue(int(rng.integers(SITES))),
        "select a site": lambda i: click(bench.plot, QPoint(int(rng.integers(50, 800)), 25)),
        "scroll the table": lambda i: table.verticalScrollBar().setValue(int(rng.integers(SITES))),
        "undo": lambda i: document.undo(),
    }


def report(title, *timings):
    print(f"{title:<34}" + "".join("{:9.0f}{:7.0f}{:6.0f}".format(*each) for each in timings))


def large(user):
    tree, painting = birth_death(TIPS, 40, np.random.default_rng(1))
    dataset = simulate(tree, painting, SITES - 250, 250, job=Job(seed=1)).dataset
    user.show(detect(dataset, "multinomial"))
    bench, document = user.bench, user.document

    def keep_running():
        bench.running.start(DEFAULT_METHODS)
        while user.window.runner.current.progress is None:
            pause()

    print(f"\n{TIPS:,} tips by {SITES:,} codons, ms {'idle':>15}{'during a run':>22}")
    print(" " * 34 + f"{'median':>9}{'worst':>7}{'CPU':>6}" * 2)
    for view, steps in {
        "whole tree": ["Whole Tree"],
        "names shown": ["Readable"],
        "circular": ["Circular", "Whole Tree"],
    }.items():
        for step in steps:
            user.menu("View", step)
        acts = interactions(user)
        if view == "circular":
            acts = {name: acts[name] for name in ("paint", "hover", "select a site", "undo")}
        idle = {name: answer(act) for name, act in acts.items()}
        keep_running()
        for name, act in acts.items():
            report(f"{name}, {view}", idle[name], answer(act))
        bench.running.stop.trigger()
        user.settle()

    user.menu("View", "Phylogram")
    editing, search = bench.editing, bench.tip_bar.search
    for name, act in {
        "find tips": lambda i: search.setText(str(i + 10)),
        "collapse and expand": lambda i: (editing.collapse, editing.expand)[i % 2].trigger(),
        "ladderise": lambda i: (editing.small_first, editing.large_first)[i % 2].trigger(),
        "reroot": lambda i: editing.reroot(100 + 37 * i),
        "prune": lambda i: editing.prune(document.tree.tips[:1]),
    }.items():
        report(name, answer(act))
    autosaving(user)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def autosaving(user):
    user.settle()
    draft, moments = user.window.autosaver.draft.path, [time.perf_counter()]
    draft.unlink(missing_ok=True)
    user.document.set_note(1, "A change")
    while not draft.exists():
        pause()
        moments.append(time.perf_counter())
    print(f"Longest stall during an autosave: {1000 * np.diff(moments)[1:].max():.0f} ms")


def saving(user, path):
    user.show(detect(example()))
    start = time.perf_counter()
    user.window.save(path)
    saved = time.perf_counter()
    user.window.opener.open_files([path])
    while user.window.runner.tasks:
        pause()
    QApplication.processEvents()
    opening = time.perf_counter() - saved
    print(f"The example: saved in {saved - start:.2f} s, reopened in {opening:.2f} s")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print(f"{'Seconds from launch':<22}{'window':>8}{'example':>9}{'first result':>14}")
        for title in "just installed", "later":
            print("{:<22}{:8.2f}{:9.2f}{:14.2f}".format(title, *launch(folder)))
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, name)
        prepare(QApplication([]))
        user = Driver()
        saving(user, folder / "example.selshift")
        large(user)
        user.close()


if __name__ == "__main__":
    main()
