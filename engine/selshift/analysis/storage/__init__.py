"""Save an analysis as one `.selshift` file, and open it again."""

import io
import os
import zipfile
import zlib
from pathlib import Path

import msgspec

from selshift.analysis.analysis import Analysis
from selshift.analysis.storage import schema
from selshift.analysis.storage.packing import pack
from selshift.analysis.storage.schema import FORMAT_VERSION, MANIFEST, Header, Manifest
from selshift.analysis.storage.unpacking import Members, unpack
from selshift.analysis.strict_json import json_bytes
from selshift.runtime.errors import SelShiftError
from selshift.runtime.files import PathLike, write_file
from selshift.version import __version__

SUFFIX = ".selshift"

_NAME_OFFSET = 30  # Where a ZIP archive has the name of its first member.
_SIGNS_OF_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    msgspec.MsgspecError,
    SelShiftError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    ValueError,
)


def save(analysis: Analysis, path: PathLike) -> None:
    """Write the data, painting, results and notes. A failure leaves any earlier file whole."""
    write_file(path, analysis_bytes(analysis))


def analysis_bytes(analysis: Analysis) -> bytes:
    """The contents of the file. The same analysis always gives the same bytes."""
    manifest, members = pack(analysis)
    members = {MANIFEST: json_bytes(manifest, indent=None), **members}
    # Never replace a good file with one that would not open.
    try:
        msgspec.json.decode(members[MANIFEST], type=Manifest)
    except msgspec.ValidationError as error:
        raise SelShiftError(f"The analysis cannot be saved: {error}.") from error

    # Each data set takes its own copy of its sequences on opening.
    sequences = sum(len(members[record.sequences]) for record in manifest.alignments)
    small = (
        sum(map(len, members.values())) + len(manifest.datasets) * sequences <= schema.SAFE_BYTES
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            # Digits of doubles hardly shrink, and trying takes most of the time.
            method = zipfile.ZIP_DEFLATED if small and name[-3:] != ".f8" else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(name), member, method, compresslevel=1)
    return content.getvalue()


def is_analysis_file(path: PathLike) -> bool:
    """Whether a file is an analysis, perhaps a damaged one, whatever it is called."""
    try:
        with Path(path).open("rb") as file:
            start = file.read(_NAME_OFFSET + len(MANIFEST))
        if start[_NAME_OFFSET:] == MANIFEST.encode():
            return True
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except _SIGNS_OF_DAMAGE:
        return False


def open_analysis(path: PathLike) -> Analysis:
    """Read a file that `save`, `selshift detect` or the window wrote. It runs no code."""
    name = Path(path).name
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise SelShiftError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            members = Members(archive, os.fstat(file.fileno()).st_size)
            text = members.read(MANIFEST)
            header = msgspec.json.decode(text, type=Header)
            if header.format_version <= FORMAT_VERSION:
                return unpack(msgspec.json.decode(text, type=Manifest), members)
    except _SIGNS_OF_DAMAGE as error:
        if not is_analysis_file(path):
            raise SelShiftError(
                f"{name} is not a SelShift analysis, or is damaged beyond recognition. "
                f"An analysis is a {SUFFIX} file from the window or from selshift detect."
            ) from error
        cause = "it is incomplete" if "not a zip" in str(error) else str(error).rstrip(".")
        raise SelShiftError(
            f"{name} is damaged ({cause}). Copy it again from its source, or open a backup."
        ) from error
    raise SelShiftError(
        f"{name} was saved by SelShift {header.written_by} in a newer format "
        f"({header.format_version}) than this SelShift {__version__} reads. "
        "Update SelShift to open it."
    )
