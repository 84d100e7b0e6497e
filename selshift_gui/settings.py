"""What the window remembers between launches."""

from pathlib import Path

from PySide6.QtCore import QSettings

_MOST_RECENT = 10


def settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "selshift", "window")


def remembered_flag(key: str, default: bool) -> bool:
    return bool(settings().value(key, default, bool))


def recent_files() -> list[tuple[Path, ...]]:
    """The groups of files that were opened together and still exist, latest first."""
    lines = str(settings().value("recent", "")).split("\n\n")
    groups = [tuple(map(Path, group.split("\n"))) for group in lines if group]
    return [group for group in groups if all(path.exists() for path in group)]


def remember_files(*paths: Path) -> None:
    latest = tuple(path.resolve() for path in paths)
    groups = [latest, *(group for group in recent_files() if group != latest)][:_MOST_RECENT]
    settings().setValue("recent", "\n\n".join("\n".join(map(str, group)) for group in groups))
    settings().setValue("folder", str(latest[0].parent))


def forget_files() -> None:
    settings().remove("recent")


def group_title(paths: tuple[Path, ...]) -> str:
    """Files such as `codons.fasta` are told apart only by their folder."""
    return f"{paths[0].parent.name} / {', '.join(path.name for path in paths)}"
