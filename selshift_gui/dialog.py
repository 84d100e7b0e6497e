"""The frame of every dialog: a title, an explanation, a form, and perhaps a job to run."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QLocale, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from selshift.detectors.interface import Option, OptionValue
from selshift.runtime.job import Job
from selshift_gui.file_dialogs import ask_for_file, ask_for_folder, dropped_files
from selshift_gui.jobs import Runner
from selshift_gui.messages import explanation, show_error
from selshift_gui.views.progress import Progress
from selshift_gui.widgets import STRETCH, Callout, button, column, label, paragraph, row, tooltip

Field = TypeVar("Field", bound=QWidget)
_LARGEST = 2**31 - 1
_FIELD_HEIGHT = 30


class Dialog(QDialog):
    """Fill `form` and `body`, and override `perform`, which the main button calls."""

    def __init__(self, parent: QWidget, title: str, introduction: str, verb: str | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(540)
        self.runner = Runner(self)
        self.runner.failed.connect(self.fail)
        self.runner.changed.connect(self._on_runner_changed)
        self.form = form()
        self.body = column(self.form, spacing=12)
        self.problem = Callout()

        self.buttons = QDialogButtonBox()
        self.close_button = self.buttons.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole)
        self.close_button.setAutoDefault(False)
        self.main_button = self.buttons.addButton(verb or "", QDialogButtonBox.ButtonRole.YesRole)
        self.main_button.setDefault(True)
        self.main_button.setProperty("role", "primary")
        self.main_button.setVisible(verb is not None)
        self.buttons.accepted.connect(self._on_main_button)
        self.buttons.rejected.connect(self.reject)

        heading = column(label(title, "title"), paragraph(introduction, "muted"), spacing=4)
        footer = row(Progress(self.runner), STRETCH, self.buttons)
        layout = column(heading, self.body, self.problem, footer, spacing=14, margins=20)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def perform(self) -> None:
        self.accept()

    def add_field(self, title: str, field: Field, description: str = "") -> Field:
        field.setToolTip(tooltip(description))
        add_row(self.form, title, field)
        return field

    def run(
        self, title: str, work: Callable[[Job], Any], done: Callable[[Any], object], seed: int = 1
    ) -> None:
        """Run `work` on another thread. Closing the dialog cancels it."""
        self.runner.start(title, work, done, seed=seed)

    def fail(self, error: Exception) -> None:
        if text := explanation(error):
            self.problem.say(text)
            self.grow()
        else:
            show_error(self, error)

    def grow(self) -> None:
        """Make room for what has been added to the body."""
        layout = self.layout()
        assert layout is not None
        layout.activate()
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        self.grow()

    def done(self, result: int) -> None:
        self.runner.close()
        super().done(result)

    def _on_main_button(self) -> None:
        self.problem.say("")
        try:
            self.perform()
        except Exception as error:
            self.fail(error)

    def _on_runner_changed(self) -> None:
        idle = self.runner.current is None
        # Disabling a button passes its focus on, and the next press of Enter would close.
        if not idle and self.main_button.hasFocus():
            self.setFocus()
        self.main_button.setEnabled(idle)


def form() -> QFormLayout:
    layout = QFormLayout()
    layout.setHorizontalSpacing(14)
    layout.setVerticalSpacing(8)
    layout.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


def add_row(layout: QFormLayout, title: str, field: QWidget) -> None:
    """Qt would set the label a little above the field's own text."""
    name = label(title)
    name.setBuddy(field)
    name.setMinimumHeight(min(field.sizeHint().height(), _FIELD_HEIGHT))
    layout.addRow(name, field)


def whole_number(value: int, low: float = 0, high: float = _LARGEST) -> QSpinBox:
    box = QSpinBox(minimum=int(max(low, -_LARGEST)), maximum=int(min(high, _LARGEST)))
    box.setValue(value)
    return box


class _Number(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        """Without trailing zeros."""
        return super().textFromValue(value).rstrip("0").removesuffix(self.locale().decimalPoint())


def number(value: float, low: float, high: float, decimals: int = 6) -> QDoubleSpinBox:
    box = _Number(decimals=decimals, minimum=max(low, -1e9), maximum=min(high, 1e9))
    box.setLocale(QLocale.c())  # Numbers have a decimal point everywhere else in SelShift.
    box.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
    box.setValue(value)
    return box


def choice(items: dict[Any, str], chosen: object = None) -> QComboBox:
    """A list of `items`' texts, whose `currentData` is the key."""
    box = QComboBox()
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(12)
    for key, text in items.items():
        box.addItem(text, key)
    box.setCurrentIndex(list(items).index(chosen) if chosen in items else 0)
    return box


def option_field(option: Option, value: OptionValue) -> tuple[QWidget, Callable[[], OptionValue]]:
    """An editor for a declared option, and a function that reads it."""
    if isinstance(option.default, bool):
        check = QCheckBox()
        check.setChecked(bool(value))
        return check, check.isChecked
    if option.choices:
        box = choice({each: each for each in option.choices}, value)
        return box, box.currentText
    if isinstance(option.default, int):
        whole = whole_number(int(value), *option.limits)
        return whole, whole.value
    real = number(float(value), *option.limits)
    return real, real.value


class FileField(QWidget):
    """A path that can be typed, browsed for or dropped."""

    changed = Signal()

    def __init__(self, placeholder: str, path: Path | None = None, folder: bool = False) -> None:
        super().__init__()
        self._is_folder = folder
        self.line = QLineEdit(str(path or ""), placeholderText=placeholder)
        self.line.setAcceptDrops(False)
        self.line.textChanged.connect(self.changed)
        self.setLayout(row(self.line, button("Choose…", self._browse), spacing=6))
        self.setFocusProxy(self.line)
        self.setAcceptDrops(True)

    @property
    def path(self) -> Path | None:
        # Windows puts quotes around a path that is copied.
        text = self.line.text().strip().strip('"')
        return Path(os.path.expanduser(text)) if text else None  # noqa: PTH111 (never raises)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(len(dropped_files(event)) == 1)

    def dropEvent(self, event: QDropEvent) -> None:
        self.line.setText(str(dropped_files(event)[0]))

    def _browse(self) -> None:
        find, kind = (ask_for_folder, "folder") if self._is_folder else (ask_for_file, "file")
        if path := find(self, f"Choose a {kind}"):
            self.line.setText(str(path))
