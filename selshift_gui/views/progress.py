"""What is running, how far it is, and a way to stop it."""

from PySide6.QtWidgets import QProgressBar, QWidget

from selshift_gui.jobs import Runner
from selshift_gui.widgets import button, label, row

_STEPS = 1000


class Progress(QWidget):
    """Shows a runner's latest task, and hides when there is none."""

    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self._runner = runner
        self._text = label(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(140)
        self.cancel_button = button("Cancel", self._cancel, "link")
        self.setLayout(row(self._text, self._bar, self.cancel_button))
        runner.changed.connect(self._refresh)
        self.hide()

    def _cancel(self) -> None:
        if task := self._runner.current:
            self._runner.cancel(task)

    def _refresh(self) -> None:
        task = self._runner.current
        self.setVisible(task is not None)
        if task:
            others = len(self._runner.running) - 1
            text = (task.stage or task.title) + _time_left(task.seconds_left)
            self._text.setText(text + f" (and {others} more)" * (others > 0))
            self._bar.setMaximum(0 if task.progress is None else _STEPS)
            self._bar.setValue(int(_STEPS * (task.progress or 0)))


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return "…"
    amount = f"{seconds / 60:.0f} min" if seconds > 90 else f"{max(seconds, 1):.0f} s"
    return f", about {amount} left"
