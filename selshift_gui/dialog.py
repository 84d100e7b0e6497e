"""The frame of every dialog: a title, an explanation, a form, and perhaps a job to run."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QPushButton, QWidget

from selshift.runtime.job import Job
from selshift_gui.fields import add_row, form
from selshift_gui.jobs import Runner
from selshift_gui.messages import ask, explanation, show_error
from selshift_gui.views.progress import Progress
from selshift_gui.widgets import STRETCH, Callout, button, column, label, paragraph, row, tooltip

Field = TypeVar("Field", bound=QWidget)
_TITLE_BAR = 40
_WORTH_ASKING = 30  # seconds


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
        self._actions = [self.main_button]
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

    def add_button(self, text: str, perform: Callable[[], object]) -> QPushButton:
        """Another action beside the main one. Both wait while a job runs."""
        added = button(text, partial(self._attempt, perform))
        self.buttons.addButton(added, QDialogButtonBox.ButtonRole.ActionRole)
        self._actions.append(added)
        return added

    def run(
        self, title: str, work: Callable[[Job], Any], done: Callable[[Any], object], **job: Any
    ) -> None:
        """Run `work` on another thread, with `job`'s seed and threads. Closing cancels it."""
        self.runner.start(title, work, done, **job)

    def fail(self, error: Exception) -> None:
        if text := explanation(error):
            self.problem.say(text)
            self.grow()
        else:
            show_error(self, error)

    def grow(self) -> None:
        """Make room for what has been added to the body, as far as the screen or window allows."""
        layout = self.layout()
        assert layout is not None
        layout.activate()
        height = max(self.height(), self.heightForWidth(self.width()))
        room = self.screen().availableSize().height()
        if parent := self.parentWidget():
            room = max(room, parent.window().height())
        self.resize(self.width(), min(height, room - _TITLE_BAR))

    def fit(self) -> None:
        """Take just the height that the body needs."""
        self.grow()
        self.resize(self.width(), 0)
        self.grow()

    def setVisible(self, visible: bool) -> None:
        has_size = self.testAttribute(Qt.WidgetAttribute.WA_Resized)
        first = self.form.itemAt(0, QFormLayout.ItemRole.FieldRole)
        if visible and not self.focusWidget() and first and (field := first.widget()):
            field.setFocus()
        super().setVisible(visible)
        if visible:
            (self.grow if has_size else self.fit)()

    def reject(self) -> None:
        if may_stop(self, self.runner):
            super().reject()

    def done(self, result: int) -> None:
        self.runner.abandon()
        super().done(result)

    def _on_main_button(self) -> None:
        self._attempt(self.perform)

    def _attempt(self, perform: Callable[[], object]) -> None:
        self.problem.say("")
        try:
            perform()
        except Exception as error:
            self.fail(error)

    def _on_runner_changed(self) -> None:
        idle = self.runner.current is None
        for each in self._actions:
            # Disabling a button passes its focus on, and the next press of Enter would close.
            if not idle and each.hasFocus():
                self.setFocus()
            each.setEnabled(idle)


def may_stop(parent: QWidget, runner: Runner) -> bool:
    """Ask before giving up work that has taken long."""
    long = [
        task for task in runner.tasks if task.seconds_spent > _WORTH_ASKING and not task.essential
    ]
    if not long:
        return True
    question = f"“{long[0].stage or long[0].title}” has not finished. Stop it?"
    return ask(parent, question, ["Stop"]) is not None
