"""The bar of the main job, from left to right: open, paint, run."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QToolButton

from selshift_gui.commands.analysis import AnalysisCommands
from selshift_gui.commands.painting import PaintCommands
from selshift_gui.session import Session
from selshift_gui.style.icons import icon, swatch
from selshift_gui.widgets import STRETCH, button, frame, literal, row, tool_button, tooltip

_LONGEST_NAME = 110


class ToolBar(QFrame):
    def __init__(
        self,
        session: Session,
        files: Sequence[QAction],
        exports: QMenu,
        paint: PaintCommands,
        analysis: AnalysisCommands,
    ) -> None:
        super().__init__()
        self.setProperty("role", "tools")
        self._session, self._paint, self._analysis = session, paint, analysis
        self._shown: tuple = ()
        export = _menu_button(exports, "Export tables, figures and reports.")
        export.setIcon(icon("export"))
        self.condition = _menu_button(paint.conditions, "The condition that the tools paint.")
        self.condition.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.condition.setIconSize(QSize(14, 14))
        items = *paint.tools.values(), paint.erase, paint.from_traits
        self.tools = {item: tool_button(item, with_text=True) for item in items}
        self.methods = tool_button(analysis.methods, with_text=True)
        self.run = button("Run", analysis.run.trigger, "primary")
        self.run.setIcon(icon("run", "#ffffff"))
        self.run.setToolTip(analysis.run.toolTip())
        analysis.run.enabledChanged.connect(self.run.setEnabled)
        buttons = list(self.tools.values())
        self.setLayout(
            row(
                *map(tool_button, files), export, _divider(),
                tool_button(paint.undo), tool_button(paint.redo), _divider(),
                self.condition, *buttons[:-2], _divider(), *buttons[-2:], STRETCH,
                tool_button(analysis.power), self.methods, row(self.run, margins=(6, 0, 0, 0)),
                spacing=2, margins=(8, 4, 10, 7),
            )
        )  # fmt: skip
        for signal in session.brush.changed, session.document.changed, analysis.plan_changed:
            signal.connect(self._refresh)
        self._refresh()

    def minimumSizeHint(self) -> QSize:
        """The tools drop their text when the window is narrow."""
        return QSize(860, super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        styles, tools = Qt.ToolButtonStyle, self.tools.values()
        for each in tools:
            each.setToolButtonStyle(styles.ToolButtonTextBesideIcon)
        if self.sizeHint().width() > self.width():
            for each in tools:
                each.setToolButtonStyle(styles.ToolButtonIconOnly)

    def _refresh(self) -> None:
        brush, title = self._session.brush, self._analysis.plan.title or "Choose methods"
        name, colour = brush.condition_name(brush.condition), self._paint.colour(brush.condition)
        self.condition.setVisible(not self._session.document.painting.trait)
        if (name, colour, title) != self._shown:
            self._shown = name, colour, title
            name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _LONGEST_NAME)
            self.condition.setText(f" {literal(name)}")
            self.condition.setIcon(swatch(colour))
            self._analysis.methods.setIconText(title)
            self._fit()


def _menu_button(menu: QMenu, about: str) -> QToolButton:
    result = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    result.setMenu(menu)
    result.setIconSize(QSize(18, 18))
    result.setToolTip(tooltip(about))
    result.setAccessibleName(about)
    return result


def _divider() -> QFrame:
    line = frame(row(), "divider")
    line.setFixedSize(13, 20)
    return line
