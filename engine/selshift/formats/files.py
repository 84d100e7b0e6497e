"""Users' files as text, whatever their compression and encoding."""

import hashlib
import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from selshift.data.dataset import Source
from selshift.runtime.errors import SelShiftError

FilePath = str | os.PathLike[str]

MAX_FILE_BYTES = 2**31
MAX_SEQUENCES = 1_000_000

_UNMEASURED_BYTES = 2**27  # A compressed file may expand to this before its size is known.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]  # The last fits any bytes.
_NOTHING = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*+")
_CHUNK_BYTES = 2**22
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


@dataclass(frozen=True)
class InputFile:
    """A file's base name and checksum, and either its text or, for a workbook, its bytes."""

    name: str
    sha256: str
    text: str = ""
    workbook: bytes | None = None

    def source(self, role: str) -> Source:
        return Source(role, self.name, self.sha256)


@contextmanager
def about(name: str) -> Iterator[None]:
    """Put a file's name before the message of any refusal."""
    try:
        yield
    except SelShiftError as error:
        error.args = (f"{name}: {error}",)
        raise


def read_file(path: FilePath) -> InputFile:
    """Read a file once, so that a pipe works too. Lines end in a line feed."""
    from bs4.dammit import UnicodeDammit

    name = Path(path).name or str(path)
    with about(name):
        data = _stored_bytes(Path(path))
        checksum = hashlib.sha256(data).hexdigest()
        try:
            if _is_workbook(data):
                return InputFile(name, checksum, workbook=data)
            data = _expanded(data)
        except (SelShiftError, MemoryError):
            raise
        except Exception as error:  # Each of xopen's decompressors has its own exceptions.
            raise SelShiftError(
                f"The compressed file is damaged or cut short ({error}). Get it again."
            ) from None
        if _NOTHING.fullmatch(data):
            raise SelShiftError("The file is empty.")
        # It tries these in order. Lighter libraries guess, and garble one accent in a file of DNA.
        text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
        del data
        if "\0" in text or text.startswith(("{\\rtf", "%PDF")):
            raise SelShiftError("This is not a plain text file. Save it as plain text.")
        return InputFile(
            name, checksum, io.IncrementalNewlineDecoder(None, True).decode(text, True)
        )


def checksum(path: Path) -> str:
    """A file's SHA-256; empty if it cannot be read, which is for its reader to explain."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def lines_of(text: str, start: int = 0) -> Iterator[str]:
    """The lines of a text, without holding them all in memory."""
    while start < len(text):
        stop = text.find("\n", start + _CHUNK_BYTES)
        stop = len(text) if stop < 0 else stop
        yield from text[start:stop].split("\n")
        start = stop + 1


def excerpt(text: str, most: int = 40) -> str:
    """A piece of a user's file, quoted for a message."""
    text = text.strip()
    return repr(text if len(text) <= most else text[:most] + "…")


def check_count(count: int, what: str) -> None:
    if count > MAX_SEQUENCES:
        raise SelShiftError(f"There are more than {MAX_SEQUENCES:,} {what}, which is the limit.")


def _stored_bytes(path: Path) -> bytes:
    try:
        _check_size(path.stat().st_size)
        if path.is_file():
            return path.read_bytes()
        with path.open("rb") as pipe:
            return b"".join(_chunks(pipe))
    except FileNotFoundError:
        raise SelShiftError(f"There is no such file in {path.absolute().parent}.") from None
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else (error.strerror or str(error)).lower()
        raise SelShiftError(f"The file cannot be read: {cause}.") from None


def _is_workbook(data: bytes) -> bool:
    if not data.startswith(_ZIP):
        return data.startswith(_OLD_EXCEL)
    archive = zipfile.ZipFile(io.BytesIO(data))
    _check_size(sum(member.file_size for member in archive.infolist()))
    if "word/document.xml" in archive.namelist():
        raise SelShiftError("This is a Word document. Save it as plain text.")
    return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())


def _expanded(data: bytes) -> bytes:
    """Decompress, measuring a large file first so that one past the limit takes no memory."""
    with _opened(data) as stream:
        if isinstance(stream, io.BytesIO):
            return data
        kept, size = [], 0
        for chunk in _chunks(stream):
            size += len(chunk)
            if size <= _UNMEASURED_BYTES:
                kept.append(chunk)
    if size <= _UNMEASURED_BYTES:
        return b"".join(kept)
    kept.clear()
    with _opened(data) as stream:
        return stream.read()


def _opened(data: bytes) -> IO[bytes]:
    from xopen import xopen

    if not data.startswith(_ZIP):
        return xopen(io.BytesIO(data), "rb", threads=0)
    archive = zipfile.ZipFile(io.BytesIO(data))
    names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
    if len(names) != 1:
        raise SelShiftError(f"The archive holds {len(names)} files. Unpack it, and open those.")
    return archive.open(names[0])


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    size = 0
    while chunk := stream.read(_CHUNK_BYTES):
        size += len(chunk)
        _check_size(size)
        yield chunk


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise SelShiftError(
            f"The file holds more than {MAX_FILE_BYTES / 2**30:g} GB of data, which is the limit."
        )
