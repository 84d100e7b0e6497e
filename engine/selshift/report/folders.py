"""A command's folder of results: it tells of one run, and nothing of the user's is lost in it.

`run.json` has the checksum of each file that the run wrote. That is how the next run tells what it
may replace from what the user has put there or edited since.
"""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from selshift.analysis.strict_json import json_bytes
from selshift.data.notice import Notice
from selshift.formats.files import checksum
from selshift.runtime.errors import SelShiftError
from selshift.runtime.files import PathLike, write_folder

RECORD = "run.json"


def check_folder(folder: PathLike, kind: str) -> None:
    """Refuse, before any long work, a folder that could not take results of this kind."""
    check_writable(folder)
    if (other := earlier_record(folder).get("kind", kind)) != kind:
        raise SelShiftError(
            f"{folder} holds the results of another command ({other}). Choose another folder."
        )


def check_writable(folder: PathLike) -> None:
    """It is not created, so that a refusal of the inputs leaves nothing behind."""
    try:
        nearest = next(path for path in (Path(folder), *Path(folder).parents) if path.exists())
        if not nearest.is_dir():
            raise SelShiftError(f"Cannot write in {nearest}: it is a file, not a folder.")
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise SelShiftError(f"Cannot write in {folder}: {error.strerror}.") from error


def earlier_record(folder: PathLike) -> dict[str, Any]:
    """The folder's `run.json`, if SelShift wrote it; otherwise empty."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        record = json.loads(Path(folder, RECORD).read_bytes())
        if record["kind"] and record["versions"]["selshift"]:
            return record
    return {}


def earlier_files(folder: Path) -> dict[str, bool]:
    """Those that are left of the earlier run's, and whether each is as it was written."""
    written = earlier_record(folder).get("files", {})
    left = (path for path in folder.glob("*") if path.name in written)
    return {path.name: checksum(path) == written[path.name] for path in left}


def write_run(
    folder: PathLike, kind: str, contents: Mapping[str, bytes], record: Mapping[str, Any]
) -> list[Notice]:
    """Write these files and `run.json` in place of an earlier run's: all of them, or none."""
    check_folder(folder, kind)
    folder, earlier = Path(folder), earlier_record(folder)
    present = {name: folder / name for name in (*contents, RECORD) if (folder / name).is_file()}
    ours = [name for name, unchanged in earlier_files(folder).items() if unchanged]
    files = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
    contents = {**contents, RECORD: json_bytes({"kind": kind, **record, "files": files})}
    copies, notices = {}, []
    for name in sorted(present.keys() - {*ours, *[RECORD] * bool(earlier)}):
        path = present[name]
        copy = kept_name(path)
        try:
            copies[copy.name] = path.read_bytes()
        except OSError as error:
            raise SelShiftError(f"Cannot keep a copy of {path}: {error.strerror}.") from error
        text = f"{path} was your own file, or had your changes. It is now {copy.name}."
        notices.append(Notice("method", text, warning=True))
    write_folder(folder, copies | contents)
    for name in set(ours) - contents.keys():
        with suppress(OSError):
            (folder / name).unlink()
    return notices


def kept_name(path: Path) -> Path:
    return unused_name(path.with_stem(f"{path.stem}-kept"))


def unused_name(path: Path) -> Path:
    """The path itself, or else with a number."""
    numbered = (path.with_stem(path.stem + f"-{number}" * (number > 1)) for number in count(1))
    return next(each for each in numbered if not each.exists())
