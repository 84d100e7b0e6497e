"""The light and dark themes."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

ICONS = Path(str(files("selshift_resources") / "icons"))
THEME_NAMES = ("system", "light", "dark")


@dataclass(frozen=True)
class Theme:
    window: str
    surface: str
    hover: str
    border: str
    faint: str
    muted: str
    text: str
    accent: str
    accent_fill: str
    accent_wash: str
    warning: str
    warning_wash: str


LIGHT = Theme(
    window="#f4f5f8",
    surface="#ffffff",
    hover="#e9ebf0",
    border="#dcdfe6",
    faint="#a3aab7",
    muted="#626b7d",
    text="#1b2230",
    accent="#4150d0",
    accent_fill="#4150d0",
    accent_wash="#e4e7fc",
    warning="#8f5400",
    warning_wash="#fff4dc",
)
DARK = Theme(
    window="#171a20",
    surface="#1f232b",
    hover="#2c313c",
    border="#353b48",
    faint="#666f80",
    muted="#9ba4b5",
    text="#e5e8ee",
    accent="#9aa5ff",
    accent_fill="#5563e0",
    accent_wash="#30375e",
    warning="#f2be63",
    warning_wash="#3a301b",
)


def theme() -> Theme:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def translucent(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def apply_theme(name: str) -> None:
    """Give the whole application one of `THEME_NAMES`."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colours = DARK if name == "dark" or (name == "system" and system_is_dark) else LIGHT
    if application.styleSheet() and colours is theme():
        return
    application.setPalette(_palette(colours))
    sheet = Template((files("selshift_resources") / "window.qss").read_text("utf-8"))
    application.setStyleSheet(sheet.substitute(asdict(colours), icons=ICONS.as_posix()))


def _palette(colours: Theme) -> QPalette:
    palette, role = QPalette(QColor(colours.surface), QColor(colours.window)), QPalette.ColorRole
    for roles, colour in (
        ((role.Base, role.ToolTipBase), colours.surface),
        ((role.AlternateBase,), colours.window),
        ((role.Text, role.WindowText, role.ButtonText, role.HighlightedText), colours.text),
        ((role.PlaceholderText,), colours.muted),
        ((role.Highlight,), colours.accent_wash),
        ((role.Link, role.Accent), colours.accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in role.Text, role.WindowText, role.ButtonText:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette
