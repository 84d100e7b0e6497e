"""Write files so that a crash or a full disk leaves the old ones whole."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from selshift.runtime.errors import SelShiftError

PathLike = str | os.PathLike[str]


def write_file(path: PathLike, content: bytes) -> None:
    """Create or replace a file in one step."""
    write_folder(Path(path).parent, {Path(path).name: content})


def write_folder(folder: PathLike, contents: Mapping[str, bytes]) -> None:
    """Create or replace files by name. None changes until all are safely on the disk."""
    path = folder = Path(folder)
    drafts: dict[Path, Path] = {}
    try:
        if folder.is_file():
            raise SelShiftError(f"Cannot write in {folder}: it is a file, not a folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            path = folder / name
            target = Path(os.path.realpath(path))  # A link stays a link.
            check_not_in_use(target)
            drafts[target] = target.with_name(f".selshift-{os.urandom(8).hex()}.part")
            _write_draft(drafts[target], target, content)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise SelShiftError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
    for parent in {target.parent for target in drafts}:
        _flush_names(parent)


def check_not_in_use(path: Path) -> None:
    """Windows can neither replace nor delete a file that a program has open, nor rename it."""
    if os.name == "nt" and path.is_file():
        try:
            path.replace(path)
        except PermissionError:
            raise SelShiftError(
                f"Cannot replace {path}: it is open in another program, or is protected. Close it "
                "there, and try again."
            ) from None


def _write_draft(draft: Path, target: Path, content: bytes) -> None:
    with draft.open("xb") as file:
        if target.exists():
            target.open("r+b").close()  # Renaming would get past a file's write protection.
            with suppress(PermissionError):  # Some shared drives have no modes.
                shutil.copymode(target, draft)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _flush_names(folder: Path) -> None:
    with suppress(OSError):  # Windows and some shared drives cannot flush a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
