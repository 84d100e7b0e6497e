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
    """A path with an extension of one of `kinds`, each of which lists its usual ending first."""
    filters = {f"{about} (*{' *'.join(extensions(each))})": each for each, about in kinds.items()}
    usual = next(iter(kinds))
    ending = usual[0] if usual[0].startswith(".") else f"_{usual[0]}"
    suggestion = Path(_folder(), re.sub(r'[\\/:*?"<>|]', "_", stem) + ending)
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(suggestion), ";;".join(filters))
    if not name:
        return None
    if not any(name.lower().endswith(extensions(each)) for each in kinds):
        name += extensions(filters.get(chosen, usual))[0]
        # The file dialog asked only about the name as it was typed.
        question = f"{Path(name).name} already exists. Replace it?"
        if Path(name).exists() and not ask(parent, question, ["Replace"]):
            return None
    return _used(name)


def extensions(endings: tuple[str, ...]) -> tuple[str, ...]:
    """Of an ending such as all_sites.tsv, the rest is only a suggestion. A folder has none."""
    return tuple(Path(f"name{ending}").suffix for ending in endings)


def _folder() -> str:
    return str(settings().value("folder", ""))


def _used(name: str) -> Path:
    settings().setValue("folder", str(Path(name).parent))
    return Path(name)


def dropped_files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
