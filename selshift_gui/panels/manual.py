"""The manual, in a window of its own. It needs no network and no browser."""

import html
import re
from importlib.resources import files
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QKeySequence, QTextCursor, QTextDocument
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTextBrowser, QWidget

from selshift_gui.actions import action
from selshift_gui.style.theme import theme
from selshift_gui.widgets import column, row, search_field, tool_button

_PICTURE_WIDTH = 720
_STYLE = """
    a {{ color: {0.accent}; }}
    p, li {{ line-height: 125%; }}
    h2, h3 {{ margin-top: 22px; }}
    table {{ border-collapse: collapse; margin: 8px 0; }}
    th, td {{ border: 1px solid {0.border}; padding: 4px 8px; }}
    th {{ background: {0.window}; text-align: left; }}
    pre {{ background: {0.window}; white-space: pre-wrap; }}
"""


def manual_folder() -> Path:
    """An installation has a copy of the README and `docs`; a checkout has the originals."""
    resources = Path(str(files("selshift_resources")))
    return resources / "manual" if (resources / "manual").is_dir() else resources.parents[1]


def licences_page() -> Path:
    """A bundle also lists the libraries inside it."""
    listed = manual_folder() / "licences" / "README.md"
    return listed if listed.exists() else manual_folder() / "LICENSE"


def pages() -> list[Path]:
    """In the order of the README's table, each followed by the other pages of its folder."""
    root = manual_folder()
    table = (root / "README.md").read_text("utf-8").partition("## Manual")[2]
    ordered = []
    for link in re.findall(r"\]\((docs/[^)#]+\.md)\)", table):
        page = root / link
        ordered += [page, *(sorted(page.parent.glob("*.md")) if page.stem == "README" else ())]
    return [page for page in dict.fromkeys(ordered) if page.exists()]


def show_manual(parent: QWidget, page: Path | None = None) -> "ManualWindow":
    window = parent.findChild(ManualWindow) or ManualWindow(parent)
    if page:
        window.go_to(page)
    window.show()
    window.raise_()
    window.activateWindow()
    return window


class ManualWindow(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("SelShift Manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._texts = {page: page.read_text("utf-8") for page in pages()}
        self.reader, self.contents = _Reader(), QListWidget()
        self.search = search_field("Search the manual", "Lists the pages that have these words.")
        titles = [text.partition("\n")[0].lstrip("# ") for text in self._texts.values()]
        self._items = [QListWidgetItem(title, self.contents) for title in titles]
        self.contents.setSpacing(3)
        self.contents.setFixedWidth(250)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

        keys = QKeySequence.StandardKey
        back = action(self, "Back", self.reader.backward, keys.Back, symbol="previous")
        back.setEnabled(False)
        find = action(self, "Search", self.search.setFocus, keys.Find)
        self.addActions([back, find, action(self, "Close", self.close, keys.Close)])
        side = column(row(tool_button(back), self.search), self.contents)
        layout = row(side, self.reader, margins=8)
        layout.setStretch(1, 1)
        self.setLayout(layout)

        self.reader.backwardAvailable.connect(back.setEnabled)
        self.reader.sourceChanged.connect(self._mark_page)
        self.contents.currentRowChanged.connect(self._on_chosen)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self.resize(1100, 760)
        self.go_to(manual_folder() / "docs/tutorial.md")

    def go_to(self, page: Path) -> None:
        self.reader.follow(QUrl.fromLocalFile(page))

    def _on_chosen(self, number: int) -> None:
        if number >= 0:
            self.go_to(list(self._texts)[number])
            self._find_next()

    def _mark_page(self, address: QUrl) -> None:
        paths, page = list(self._texts), Path(address.toLocalFile())
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(paths.index(page) if page in paths else -1)

    def _filter(self, wanted: str) -> None:
        for item, text in zip(self._items, self._texts.values(), strict=True):
            item.setHidden(" ".join(wanted.lower().split()) not in " ".join(text.lower().split()))
        shown = [item for item in self._items if not item.isHidden()]
        if shown and self.contents.currentItem() not in shown:
            self.contents.setCurrentItem(shown[0])
        elif wanted.strip():
            self.reader.moveCursor(QTextCursor.MoveOperation.Start)
            self._find_next()

    def _find_next(self) -> None:
        if (wanted := " ".join(self.search.text().split())) and not self.reader.find(wanted):
            self.reader.moveCursor(QTextCursor.MoveOperation.Start)
            self.reader.find(wanted)


class _Reader(QTextBrowser):
    """Shows Markdown and plain text. Web addresses go to the user's browser."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.anchorClicked.connect(self.follow)
        self.document().setDefaultStyleSheet(_STYLE.format(theme()))
        self.document().setDocumentMargin(24)

    @property
    def page(self) -> Path:
        return Path(self.source().toLocalFile())

    def follow(self, link: QUrl) -> None:
        link = self.source().resolved(link)
        if link.isLocalFile():
            self.setSource(link, QTextDocument.ResourceType.HtmlResource)
        else:
            QDesktopServices.openUrl(link)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        path = Path(QUrl(name).toLocalFile())
        if kind == QTextDocument.ResourceType.ImageResource.value:
            return self._picture(path)
        text = path.read_text("utf-8", "replace")
        return _rendered(text, path) if path.suffix == ".md" else f"<pre>{html.escape(text)}</pre>"

    def _picture(self, path: Path) -> QImage:
        """Qt's own scaling would make a screenshot's letters ragged."""
        picture, density = QImage(path), self.devicePixelRatioF()
        width = round(min(picture.width(), _PICTURE_WIDTH) * density)
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(density)
        return picture


def _rendered(text: str, page: Path) -> str:
    from markdown_it import MarkdownIt

    def heading(found: re.Match[str]) -> str:
        """Anchors are named as the manual's links expect: "#uncertain-ancestors"."""
        words = html.unescape(re.sub(r"<[^>]+>", "", found[2])).lower()
        anchor = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        return f'<h{found[1]}><a name="{anchor}"></a>{found[2]}</h{found[1]}>'

    def picture(found: re.Match[str]) -> str:
        address = QUrl.fromLocalFile(page).resolved(QUrl(found[1])).toEncoded().toStdString()
        return f'<p style="line-height: 100%"><img src="{html.escape(address)}"'

    markup = MarkdownIt().enable("table").render(text).replace("\n</code></pre>", "</code></pre>")
    markup = re.sub(r'(?:<p>)?<img src="([^"]+)"', picture, markup)
    return re.sub(r"<h(\d)>(.*?)</h\1>", heading, markup)
