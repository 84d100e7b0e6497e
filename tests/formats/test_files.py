import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile

import pytest

from selshift.formats.files import MAX_FILE_BYTES, read_file
from selshift.formats.roles import roles_of
from selshift.runtime.errors import SelShiftError

TEXT = ">Müller’s_gibbon\nATG\n"


def zipped(data, *names):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names or ("gene.fa", "__MACOSX/._gene.fa"):
            archive.writestr(name, data)
    return stream.getvalue()


def saved(tmp_path, data):
    path = tmp_path / "file.gz"  # The name never decides the format.
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_line_ends(tmp_path, encoding, newline):
    assert read_file(saved(tmp_path, TEXT.replace("\n", newline).encode(encoding))).text == TEXT


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zipped])
def test_compression(tmp_path, compress):
    data = compress(TEXT.encode())
    assert read_file(saved(tmp_path, data)).text == TEXT
    with pytest.raises(SelShiftError, match=r"file\.gz: .*damaged or cut short"):
        read_file(saved(tmp_path, data[:-12]))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n", "empty"),
        (b"\x89PNG\r\n\0\0", "not a plain text"),
        (b"{\\rtf1 >a", "not a plain text"),
        (zipped(b"x", "a", "b"), "holds 2 files"),
        (zipped(b"x", "word/document.xml"), "Word document"),
    ],
)
def test_files_that_are_not_text(tmp_path, caplog, data, cause):
    with pytest.raises(SelShiftError, match=cause):
        read_file(saved(tmp_path, data))
    assert not caplog.records


def test_missing_files_and_folders(tmp_path):
    with pytest.raises(SelShiftError, match=r"gene\.fa: There is no such file"):
        read_file(tmp_path / "gene.fa")
    with pytest.raises(SelShiftError, match="folder"):
        read_file(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on a process")
def test_inputs_past_the_limits_are_refused_with_little_memory_and_time(tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    (tmp_path / "expands").write_bytes(gzip.compress(b"A" * 2**24) * 1024)
    (tmp_path / "many").write_text(">a\nA\n" * 3_000_000)
    script = """
import resource, sys
from selshift.formats.alignments import read_sequences
from selshift.formats.files import read_file
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for name in "large", "expands", "many":
    try:
        read_sequences(read_file(name).text)
    except Exception as error:
        print(error)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.count("which is the limit") == 3, done


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        (">a\nATG\n>b\nATG", ("alignment",)),
        (">a\nATG\n>b\nATG\n(a,b);", ("alignment", "tree")),
        ("2 3\na ATG\nb ATG", ("alignment",)),
        ("2 2\n(a,b);\n(b,a);", ("tree",)),
        ("#NEXUS\nbegin trees; tree t = (a,b);", ("tree",)),
        ("#NEXUS\nbegin data; matrix a A\nb A; tree t = (a,b);", ("alignment", "tree")),
        ("species,mass (g)\na,>10\nb,<10", ("traits",)),
        ("Traits of bats\n(from the field)\nspecies,diet\na,0\nb,1", ("traits",)),
        ("101\t1\n102\t0\n103\t0", ("traits",)),
    ],
)
def test_roles_follow_content(tmp_path, text, roles):
    assert roles_of(saved(tmp_path, text.encode())) == roles


def test_bytes_of_another_encoding_are_read_in_silence(tmp_path, caplog):
    assert read_file(saved(tmp_path, b">a \x81\x8d\nATG")).text.endswith("\nATG")
    assert not caplog.records
