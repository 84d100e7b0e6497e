"""Infer a tree from the alignment, watch its likelihood rise, and hand it over."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_dir
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from selshift.analysis.tree_inference import Ranking, rank_models
from selshift.analysis.tree_inputs import default_models
from selshift.data.dataset import Dataset
from selshift.phylogeny.options import SEARCHES, STARTS, SUPPORTS
from selshift.runtime.job import Job
from selshift_gui.dialog import Dialog
from selshift_gui.fields import FileField, choice
from selshift_gui.panels.inferred_trees import InferredTrees
from selshift_gui.views.chart import Chart, Series
from selshift_gui.widgets import STRETCH, button, column, frame, label, row

RANK = "Rank the usual models"
_KEEP, _OPEN_TREE, _FILE = "keep", "open", "file"


class InferTreeDialog(Dialog):
    """Emits `inferred` with the data set on the tree that the user takes.

    Args:
        wait: Called on the worker's thread before the search, to wait for the compiler.
    """

    inferred = Signal(object)
    _rose = Signal(str, float, float)

    def __init__(
        self, parent: QWidget, dataset: Dataset, wait: Callable[[Job], None] = Job.check
    ) -> None:
        super().__init__(
            parent,
            "Infer a tree",
            "Searches for this gene's most likely tree, which you then root and paint. Convergence "
            "can pull unrelated species together in it, so prefer a species tree if you have one.",
            "Infer",
        )
        self._dataset, self._wait, self._stop = dataset, wait, threading.Event()
        self._curve: list[tuple[float, float]] = []
        self._curve_model = ""
        self._add_fields()

        self._chart, self._status = Chart("Seconds", "Log-likelihood"), label(role="heading")
        self.stop_button = button("Stop and keep the best tree", self._stop_early)
        watching = column(row(self._status, STRETCH, self.stop_button), self._chart, margins=14)
        self._watching, self.results = frame(watching, "card"), InferredTrees()
        self.use_button = self.add_button("Use this tree", self._use)
        self.use_button.setProperty("role", "primary")
        for widget in self._watching, self.results:
            self.body.addWidget(widget)
        for each in self._watching, self.results, self.use_button:
            each.hide()
        self._rose.connect(self._on_rose)
        self.runner.changed.connect(self._on_running)
        self.setMinimumWidth(700)

    def _add_fields(self) -> None:
        alignment, tree = self._dataset.alignment, self._dataset.tree
        first, *others = default_models(alignment)
        self.model = choice({name: name for name in (first, RANK, *others)})
        self.model.setEditable(True)
        explanation = "Type any name, such as MG+F3X4+M3, or several with commas to rank them."
        self.add_field("Model", self.model, explanation)
        self.matrix = self.add_field("Your matrix", FileField("In PAML's layout", None))
        self.frequencies = self.add_field("Your frequencies", FileField("Such as AAA 0.02", None))
        starts = {k: v for k, v in STARTS.items() if alignment.is_codon or "-" not in k}
        if tree.num_nodes > tree.num_tips + 1:
            starts[_OPEN_TREE] = "The open tree"
        self.start = self.add_field("Start from", choice(starts | {_FILE: "A tree in a file"}))
        self.start_file = self.add_field("Starting tree", FileField("Newick or NEXUS", None))
        searches = choice(SEARCHES | {_KEEP: "None: keep the starting tree"})
        self.search = self.add_field("Search", searches)
        self.support = self.add_field("Branch support", choice(SUPPORTS))
        self.fixed = QCheckBox("Keep the model's parameters fixed during the search")
        self.form.addRow("", self.fixed)
        self.model.currentTextChanged.connect(self._show_files)
        self.model.textActivated.connect(self._suit_search)
        self.start.currentIndexChanged.connect(self._show_files)
        self._show_files()

    def _show_files(self) -> None:
        parts = self.model.currentText().upper().replace(",", " ").replace("+", " ").split()
        self.form.setRowVisible(self.matrix, "USER" in parts)
        self.form.setRowVisible(self.frequencies, "FU" in parts)
        self.form.setRowVisible(self.start_file, self.start.currentData() == _FILE)

    def _suit_search(self, model: str) -> None:
        if model == RANK and self.search.currentData() == "thorough":
            self.search.setCurrentIndex(self.search.findData("spr"))

    def perform(self) -> None:
        typed, search = self.model.currentText(), self.search.currentData()
        names: list[str | None] = [name for name in typed.split(",") if name.strip()]
        models = None if typed == RANK else names or [None]
        own = {_OPEN_TREE: self._dataset.tree, _FILE: self.start_file.path}
        start = own.get(self.start.currentData(), self.start.currentData())
        if start is None:
            self.problem.say("Choose the starting tree first.")
            return
        files = {"matrix": self.matrix, "frequencies": self.frequencies}
        keywords: dict[str, Any] = {
            **{name: field.path for name, field in files.items() if not field.isHidden()},
            "start": start,
            "search": "spr" if search == _KEEP else search,
            "fixed_topology": search == _KEEP,
            "fixed_parameters": self.fixed.isChecked(),
            "support": self.support.currentData(),
            "checkpoints": Path(user_cache_dir("selshift", appauthor=False), "searches"),
        }
        self._stop = stop = threading.Event()

        def work(job: Job) -> Ranking:
            self._wait(job)
            began = time.monotonic()

            def on_likelihood(model: str, lnl: float) -> None:
                self._rose.emit(model, time.monotonic() - began, lnl)

            return rank_models(
                self._dataset, models, on_likelihood=on_likelihood, stop=stop, job=job, **keywords
            )

        self._curve_model = ""
        self._chart.plot()
        self._status.setText("Building a first tree")
        self.run("Inferring", work, self._on_inferred)

    def _on_running(self) -> None:
        """A result stays to hand while another search runs, in case that is cancelled."""
        running = self.runner.current is not None
        if running == self._watching.isHidden():
            finished = not running and self.results.chosen is not None
            self._watching.setVisible(running)
            self.stop_button.setEnabled(running)
            self.results.setVisible(finished)
            self.use_button.setVisible(finished)
            self.main_button.setText("Infer again" if finished else "Infer")
            self.main_button.setProperty("role", "" if finished else "primary")
            self.main_button.style().polish(self.main_button)
            (self.use_button if finished else self.main_button).setDefault(True)
            self.fit()

    def _on_rose(self, model: str, seconds: float, lnl: float) -> None:
        if model != self._curve_model:
            self._curve_model, self._curve = model, []
        if len(self._curve) > 1 and self._curve[-2][1] == lnl:
            self._curve.pop()  # A level stretch needs only its ends.
        self._curve.append((seconds, lnl))
        x, y = np.array(self._curve).T
        self._chart.plot(Series("line", x, y), Series("dots", x[-1:], y[-1:]))
        self._status.setText(f"{model}: {lnl:.2f}")

    def _stop_early(self) -> None:
        self._stop.set()
        self.stop_button.setEnabled(False)

    def _on_inferred(self, ranking: Ranking) -> None:
        self.results.show_ranking(ranking)

    def _use(self) -> None:
        if self.results.chosen:
            self.inferred.emit(self.results.chosen.dataset)
            self.accept()
