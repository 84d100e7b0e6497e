import os
import subprocess
import sys

import pytest

from selshift.runtime.errors import SelShiftError
from selshift.runtime.files import write_file, write_folder


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_replacing_a_file_keeps_its_link_and_its_mode(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    write_file(link, b"new")
    assert link.is_symlink()
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"new", 0o600)


def test_one_name_that_cannot_be_written_stops_all(tmp_path):
    (tmp_path / "second").mkdir()
    with pytest.raises(SelShiftError, match="second"):
        write_folder(tmp_path, {"first": b"1", "second": b"2"})
    assert [path.name for path in tmp_path.iterdir()] == ["second"]


@pytest.mark.skipif(os.name != "nt", reason="only Windows holds open files")
def test_one_open_file_stops_all(tmp_path):
    write_folder(tmp_path, {"first": b"old", "second": b"old"})
    with (tmp_path / "second").open(), pytest.raises(SelShiftError, match="another program"):
        write_folder(tmp_path, {"first": b"new", "second": b"new"})
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old", b"old"]


def test_dying_while_writing_leaves_the_old_file(tmp_path):
    (tmp_path / "work").write_bytes(b"old")
    code = (
        "import os; from selshift.runtime.files import write_file;"
        "os.fsync = lambda descriptor: os._exit(9); write_file('work', b'new')"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 9
    assert (tmp_path / "work").read_bytes() == b"old"


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SelShiftError, match="not a folder"):
        write_folder(tmp_path / "file", {"first": b"1"})
