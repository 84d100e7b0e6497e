"""Questions and errors. Every failure in the window ends here."""

import platform
import re
import traceback
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from selshift.runtime.errors import SelShiftError
from selshift.version import __version__
from selshift_gui.style.icons import icon


def ask(parent: QWidget, question: str, answers: Sequence[str]) -> str | None:
    """The answer that was chosen, or None for Cancel. The first is the default."""
    box = _box(parent, "info", question)
    buttons = {box.addButton(text, QMessageBox.ButtonRole.AcceptRole): text for text in answers}
    box.setDefaultButton(next(iter(buttons)))
    box.setEscapeButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    box.deleteLater()
    return next((text for b, text in buttons.items() if b is box.clickedButton()), None)


def tell(parent: QWidget, text: str) -> None:
    box = _box(parent, "info", for_window(text))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def explanation(error: BaseException) -> str | None:
    """What to tell the user about an error that is no fault of SelShift's, or else None."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return for_window(str(error)) if isinstance(error, SelShiftError) else None


def for_window(message: str) -> str:
    """An engine's message without its hints for the command line, such as "(--code 2)"."""
    return re.sub(r" \(--[^)]*\)", "", message)


def show_error(parent: QWidget, error: BaseException) -> None:
    if text := explanation(error):
        box = _box(parent, "warning", text)
    else:
        box = _box(
            parent,
            "warning",
            "SelShift met an error that it did not expect. Your work is still open, and you can "
            "save it. Please include the details if you report this.",
        )
        details = f"SelShift {__version__} on {platform.platform()}\n\n"
        details += "".join(traceback.format_exception(error))
        box.setDetailedText(details)
        copy = box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
    # An error in drawing would come back with every repaint.
    shown = parent.findChildren(QMessageBox)
    if any(other.isVisible() and other.text() == box.text() for other in shown):
        box.deleteLater()
        return
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Ok))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def _box(parent: QWidget, sign: str, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle("SelShift")
    box.setIconPixmap(icon(sign, "warning" if sign == "warning" else "accent").pixmap(32))
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(text)
    return box
