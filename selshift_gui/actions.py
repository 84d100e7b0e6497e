"""Menu items, each declared in one call."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from selshift.runtime.errors import SelShiftError
from selshift_gui.messages import show_error
from selshift_gui.settings import remembered_flag, settings
from selshift_gui.style.icons import icon
from selshift_gui.widgets import tooltip

Shortcut = str | QKeySequence.StandardKey


def action(
    owner: QObject,
    text: str,
    perform: Callable[[], object],
    shortcut: Shortcut = "",
    *,
    symbol: str = "",
    about: str = "",
) -> QAction:
    """An action that lives as long as its owner. `shortcut` may list several, with "; "."""
    result = QAction(text, owner)
    result.setMenuRole(QAction.MenuRole.NoRole)  # macOS would move a file named "setup…".
    result.triggered.connect(lambda: _attempt(perform))
    if isinstance(shortcut, str):
        result.setShortcuts(QKeySequence.listFromString(shortcut) if shortcut else [])
    else:
        result.setShortcuts(shortcut)
    if symbol:
        result.setIcon(icon(symbol))
        result.setIconVisibleInMenu(False)
    if about or symbol:
        keys = result.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        result.setToolTip(tooltip((about or result.iconText()) + f"  ({keys})" * bool(keys)))
    return result


def _attempt(perform: Callable[[], object]) -> None:
    try:
        perform()
    except SelShiftError as error:
        windows = QApplication.topLevelWidgets()
        show_error(next(each for each in windows if isinstance(each, QMainWindow)), error)


def switch(
    owner: QObject, text: str, key: str, default: bool, apply: Callable[[bool], object]
) -> QAction:
    """An option that is remembered between launches, and is applied at once."""
    result = QAction(text, owner, checkable=True, checked=remembered_flag(key, default))
    result.toggled.connect(lambda checked: settings().setValue(key, checked))
    result.toggled.connect(lambda checked: apply(checked))
    apply(result.isChecked())
    return result


def fill(menu: QMenu, *items: QAction | QMenu | None) -> QMenu:
    """Add actions and submenus, with a separator for each None."""
    menu.setToolTipsVisible(True)
    for item in items:
        if item is None:
            menu.addSeparator()
        elif isinstance(item, QMenu):
            menu.addMenu(item)
        else:
            menu.addAction(item)
    return menu
