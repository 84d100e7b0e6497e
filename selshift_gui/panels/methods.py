"""Choose methods and their options. Everything shown comes from the detectors' declarations."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from selshift.analysis.analysis import Analysis
from selshift.data.dataset import Dataset
from selshift.detectors.columns import P_CALIBRATED
from selshift.detectors.interface import Detector, Options, OptionValue
from selshift.detectors.registry import DEFAULT_METHODS, DETECTORS
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import available_cores
from selshift_gui.dialog import Dialog, add_row, form, number, option_field, whole_number
from selshift_gui.session import Session
from selshift_gui.widgets import (
    STRETCH,
    button,
    column,
    frame,
    label,
    paragraph,
    row,
    scrolling,
    tooltip,
)


@dataclass(frozen=True)
class Plan:
    """What Run does."""

    methods: tuple[str, ...] = DEFAULT_METHODS
    options: Mapping[str, Options] = field(default_factory=dict)
    calibrate: bool = False
    seed: int = 1
    threads: int = field(default_factory=available_cores)

    @classmethod
    def of(cls, analysis: Analysis, suggested: tuple[str, ...]) -> "Plan":
        """The plan that repeats an analysis, or the default if it has no results."""
        runs = {name: analysis.runs[name] for name in DETECTORS if name in analysis.runs}
        if not runs:
            return cls(suggested or DEFAULT_METHODS)
        options = {
            name: {
                o.name: run.result.options.get(o.name, o.default) for o in DETECTORS[name].options
            }
            for name, run in runs.items()
        }
        calibrated = any(P_CALIBRATED.key in run.result.columns for run in runs.values())
        return cls(tuple(runs), options, calibrated, next(iter(runs.values())).seed)

    @property
    def title(self) -> str:
        titles = [DETECTORS[name].title for name in self.methods]
        return " + ".join(titles) if len(titles) < 3 else f"{len(titles)} methods"

    @property
    def options_in_use(self) -> dict[str, Options]:
        return {name: self.options.get(name, {}) for name in self.methods}

    def check(self, dataset: Dataset) -> None:
        """Refuse at once, rather than after waiting for the compiler."""
        if not self.methods:
            raise SelShiftError("Choose at least one method.")
        for name, options in self.options_in_use.items():
            if refusal := DETECTORS[name].refusal(dataset, options):
                raise SelShiftError(refusal)


class MethodsDialog(Dialog):
    planned = Signal(object)
    run_requested = Signal()

    def __init__(self, session: Session, plan: Plan) -> None:
        about = "Each method's results are kept side by side, until it runs again."
        super().__init__(session.window, "Methods", about, "Run")
        self._document = session.document
        self.boxes: dict[str, QCheckBox] = {}
        self._readers: dict[str, dict[str, Callable[[], OptionValue]]] = {}
        cards = [self._card(detector, plan) for detector in DETECTORS.values()]
        listing = scrolling(frame(column(*cards, STRETCH, spacing=14, margins=14), "surface"))
        self.body.insertWidget(0, frame(column(listing, margins=3), "card"), 1)

        self.calibrate = QCheckBox("Always calibrate p-values by simulation on this tree")
        self.calibrate.setChecked(plan.calibrate)
        self.calibrate.setToolTip(
            tooltip("Done in any case with Profile Bayes or a continuous trait.")
        )
        self.body.addWidget(self.calibrate)
        self.fdr = number(session.document.analysis.fdr, 0.0001, 0.5, decimals=4)
        self._seed = whole_number(plan.seed)
        self._threads = whole_number(plan.threads, 1, available_cores())
        settings = row()
        for title, box, description in (
            (
                "False discovery rate",
                self.fdr,
                "The share of hits that may be wrong. Changing it needs no new run.",
            ),
            ("Seed", self._seed, "The same seed gives the same result."),
            ("Threads", self._threads, "Results do not depend on it."),
        ):
            box.setToolTip(tooltip(description))
            box.setAccessibleName(title)
            settings.addLayout(column(label(title, "muted"), box, spacing=3), 1)
        self.body.addLayout(settings)
        self.apply_button = button("Apply", self._apply_and_close)
        self.buttons.addButton(self.apply_button, self.buttons.ButtonRole.ApplyRole)
        self.resize(620, 640)

    def perform(self) -> None:
        self._plan.check(self._document.dataset)
        self._apply_and_close()
        self.run_requested.emit()

    @property
    def _plan(self) -> Plan:
        methods = tuple(name for name, box in self.boxes.items() if box.isChecked())
        options = {
            name: {option: read() for option, read in readers.items()}
            for name, readers in self._readers.items()
        }
        return Plan(
            methods, options, self.calibrate.isChecked(), self._seed.value(), self._threads.value()
        )

    def _apply_and_close(self) -> None:
        if self.fdr.value() != self._document.analysis.fdr:
            self._document.amend(fdr=self.fdr.value())
        self.planned.emit(self._plan)
        self.accept()

    def _card(self, detector: Detector, plan: Plan) -> QWidget:
        box = self.boxes[detector.name] = QCheckBox(detector.title)
        box.setProperty("role", "heading")
        box.setToolTip(tooltip(detector.citation))
        box.setChecked(detector.name in plan.methods)
        fields, self._readers[detector.name] = form(), {}
        for option in detector.options:
            value = plan.options.get(detector.name, {}).get(option.name, option.default)
            editor, self._readers[detector.name][option.name] = option_field(option, value)
            editor.setToolTip(tooltip(option.description))
            add_row(fields, option.title, editor)
        fields.setContentsMargins(0, 4 * bool(detector.options), 0, 0)
        options = frame(fields)
        details = column(paragraph(detector.summary, "muted"), spacing=3, margins=(23, 0, 0, 0))
        if refusal := detector.refusal(self._document.dataset, plan.options.get(detector.name)):
            details.addWidget(paragraph(refusal, "warning"))
        details.addWidget(options)
        card = frame(column(box, details, spacing=2))
        options.setVisible(box.isChecked())
        box.toggled.connect(options.setVisible)
        return card
