"""Asking for files, starting in the folder that was used last."""

import re
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog, QWidget

from selshift_gui.messages import ask
from selshift_gui.settings import settings


def ask_for_files(parent: QWidget, title: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, _folder())
    return [_used(name) for name in names]


def ask_for_file(parent: QWidget, title: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, _folder())
    return _used(name) if name else None


def ask_for_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, _folder())
    return _used(name) if name else None


def ask_where_to_save(
    parent: QWidget, title: str, stem: str, kinds: Mapping[tuple[str, ...], str]
) -> Path | None:
    """A path with one of the endings of `kinds`, each of which lists its usual ending first."""
    # An ending that is more than an extension, such as all_sites.tsv, is only a suggestion.
    usual = {
        f"{about} (*{' *'.join(endings)})": "_" * (endings[0][0] != ".") + endings[0]
        for endings, about in kinds.items()
    }
    first = next(iter(usual.values()))
    suggestion = Path(_folder(), re.sub(r'[\\/:*?"<>|]', "_", stem) + first)
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(suggestion), ";;".join(usual))
    if not name:
        return None
    if first.startswith(".") and not any(map(name.lower().endswith, kinds)):
        name += usual.get(chosen, first)
        # The file dialog asked only about the name as it was typed.
        question = f"{Path(name).name} already exists. Replace it?"
        if Path(name).exists() and not ask(parent, question, ["Replace"]):
            return None
    return _used(name)


def _folder() -> str:
    return str(settings().value("folder", ""))


def _used(name: str) -> Path:
    settings().setValue("folder", str(Path(name).parent))
    return Path(name)


def dropped_files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
