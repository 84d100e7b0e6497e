"""The fields of forms."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLocale, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from selshift.data.genetic_code import genetic_codes
from selshift.detectors.interface import Option, OptionValue
from selshift.detectors.registry import DETECTORS
from selshift_gui.file_dialogs import ask_for_file, ask_for_folder, dropped_files
from selshift_gui.widgets import button, label, row

_LARGEST = 2**31 - 1
_FIELD_HEIGHT = 28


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


def method_choice(methods: Iterable[str], chosen: str | None = None) -> QComboBox:
    return choice({name: DETECTORS[name].title for name in methods}, chosen)


def code_choice(chosen: int | None = None) -> QComboBox:
    """The standard code's key is None, which leaves the loader free to suggest another."""
    codes = genetic_codes().items()
    return choice({None if n == 1 else n: f"{n}. {code.name}" for n, code in codes}, chosen)


def rate_field(fdr: float) -> QDoubleSpinBox:
    return number(fdr, 0.0001, 0.5, decimals=4)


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
