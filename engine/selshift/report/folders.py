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


def write_run(
    folder: PathLike, kind: str, contents: Mapping[str, bytes], record: Mapping[str, Any]
) -> list[Notice]:
    """Write these files and `run.json` in place of an earlier run's: all of them, or none."""
    check_folder(folder, kind)
    folder, earlier = Path(folder), earlier_record(folder)
    written = earlier.get("files", {})
    present = {path.name: path for path in folder.glob("*") if path.is_file()}
    ours = {name for name in present.keys() & written if checksum(present[name]) == written[name]}
    files = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
    contents = {**contents, RECORD: json_bytes({"kind": kind, **record, "files": files})}
    copies, notices = {}, []
    for name in sorted((present.keys() & contents) - ours - ({RECORD} if earlier else set())):
        path = present[name]
        copy = unused_name(path.with_stem(f"{path.stem}-kept"))
        try:
            copies[copy.name] = path.read_bytes()
        except OSError as error:
            raise SelShiftError(f"Cannot keep a copy of {path}: {error.strerror}.") from error
        text = f"{path} was your own file, or had your changes. It is now {copy.name}."
        notices.append(Notice("method", text, warning=True))
    write_folder(folder, copies | contents)
    for name in ours - contents.keys():
        with suppress(OSError):
            present[name].unlink()
    return notices


def unused_name(path: Path) -> Path:
    """The path itself, or else with a number."""
    numbered = (path.with_stem(path.stem + f"-{number}" * (number > 1)) for number in count(1))
    return next(each for each in numbered if not each.exists())
