"""Choose methods and their options. Everything shown comes from the detectors' declarations."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from selshift.data.dataset import Dataset
from selshift.detectors.interface import Detector, OptionValue
from selshift.detectors.registry import DETECTORS
from selshift.runtime.job import available_cores
from selshift_gui.dialog import Dialog
from selshift_gui.fields import add_row, form, option_field, rate_field, whole_number
from selshift_gui.plan import Plan
from selshift_gui.session import Session
from selshift_gui.widgets import STRETCH, column, frame, label, paragraph, row, scrolling, tooltip


class MethodsDialog(Dialog):
    planned = Signal(object)
    run_requested = Signal()

    def __init__(self, session: Session, plan: Plan) -> None:
        about = "Each method's results are kept side by side, until it runs again."
        super().__init__(session.window, "Methods", about, "Run")
        self._document = document = session.document
        self.editor = PlanEditor(plan, document.analysis.fdr, document.dataset)
        self.body.addWidget(self.editor)
        self.add_button("Apply", self._apply_and_close)
        self.resize(640, 680)

    def perform(self) -> None:
        self.editor.plan.check(self._document.dataset)
        self._apply_and_close()
        self.run_requested.emit()

    def _apply_and_close(self) -> None:
        if self.editor.fdr.value() != self._document.analysis.fdr:
            self._document.amend(fdr=self.editor.fdr.value())
        self.planned.emit(self.editor.plan)
        self.accept()


class PlanEditor(QWidget):
    """With a data set, it says why a method cannot run on it."""

    def __init__(self, plan: Plan, fdr: float, dataset: Dataset | None = None) -> None:
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        self._readers: dict[str, dict[str, Callable[[], OptionValue]]] = {}
        cards = [self._card(detector, plan, dataset) for detector in DETECTORS.values()]
        listing = scrolling(frame(column(*cards, STRETCH, spacing=14, margins=14), "surface"))
        self.calibrate = QCheckBox("Always calibrate p-values by simulation on this tree")
        self.calibrate.setChecked(plan.calibrate)
        self.calibrate.setToolTip(
            tooltip("Done in any case with Profile Bayes or a continuous trait.")
        )
        self.fdr, self.seed = rate_field(fdr), whole_number(plan.seed)
        self._threads = whole_number(plan.threads, 1, available_cores())
        settings = row()
        for title, box, description in (
            ("False discovery rate", self.fdr, "The share of hits that may be wrong."),
            ("Seed", self.seed, "The same seed gives the same result."),
            ("Threads", self._threads, "Results do not depend on it."),
        ):
            box.setToolTip(tooltip(description))
            box.setAccessibleName(title)
            settings.addLayout(column(label(title, "muted"), box, spacing=3), 1)
        layout = column(frame(column(listing, margins=3), "card"), self.calibrate, settings)
        layout.setSpacing(12)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    @property
    def plan(self) -> Plan:
        methods = tuple(name for name, box in self.boxes.items() if box.isChecked())
        options = {
            name: {option: read() for option, read in readers.items()}
            for name, readers in self._readers.items()
        }
        return Plan(
            methods, options, self.calibrate.isChecked(), self.seed.value(), self._threads.value()
        )

    def _card(self, detector: Detector, plan: Plan, dataset: Dataset | None) -> QWidget:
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
        fields.setContentsMargins(0, 4, 0, 0)
        options = frame(fields)
        details = column(paragraph(detector.summary, "muted"), spacing=3, margins=(23, 0, 0, 0))
        if dataset and (refusal := detector.refusal(dataset, plan.options.get(detector.name))):
            details.addWidget(paragraph(refusal, "warning"))
        details.addWidget(options)
        card = frame(column(box, details, spacing=2))
        options.setVisible(box.isChecked() and bool(detector.options))
        if detector.options:
            box.toggled.connect(options.setVisible)
        return card
