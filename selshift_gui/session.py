"""One open document, with the state that its views and commands share."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from selshift_gui.brush import Brush
from selshift_gui.document import Document
from selshift_gui.findings import Findings
from selshift_gui.jobs import Runner
from selshift_gui.views.rows import Rows
from selshift_gui.warmup import Warmup


@dataclass(frozen=True)
class Session:
    """Whatever has `document` as its parent ends with the session.

    Attributes:
        window: The parent for dialogs.
        runner: For work whose progress and errors the window shows.
        say: Shows a passing message.
    """

    document: Document
    findings: Findings
    rows: Rows
    brush: Brush
    window: QWidget
    runner: Runner
    warmup: Warmup
    say: Callable[[str], None]
