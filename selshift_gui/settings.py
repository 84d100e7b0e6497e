"""What the window remembers between launches."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QSettings

_MOST_RECENT = 10


def settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "selshift", "window")


def remembered_flag(key: str, default: bool) -> bool:
    return bool(settings().value(key, default, bool))


class Recent(NamedTuple):
    """Files that were opened together, and the user's choices, such as the genetic code."""

    paths: list[Path]
    choices: dict[str, Any]

    @property
    def title(self) -> str:
        """Files such as `codons.fasta` are told apart only by their folder."""
        return f"{self.paths[0].parent.name} / {', '.join(path.name for path in self.paths)}"


def recent_files() -> list[Recent]:
    """Those that still exist, latest first."""
    try:
        stored = json.loads(str(settings().value("recent", "[]")))
        groups = [Recent(list(map(Path, paths)), dict(choices)) for paths, choices in stored]
    except (ValueError, TypeError):  # A damaged list must not stop the window from opening.
        return []
    return [group for group in groups if all(map(os.path.exists, group.paths))]


def remember_files(*paths: Path, **choices: Any) -> None:
    latest = Recent([path.resolve() for path in paths], choices)
    groups = [latest, *(group for group in recent_files() if group.paths != latest.paths)]
    settings().setValue("recent", json.dumps(groups[:_MOST_RECENT], default=str))
    settings().setValue("folder", str(latest.paths[0].parent))


def forget_files() -> None:
    settings().remove("recent")
