import os
import subprocess
import sys

KERNEL = """
from selshift.runtime.compiler import kernel

@kernel
def answer():
    return {}
"""

# Runs a folder's kernel as one of SelShift's, in a program that poses as a bundle.
PROGRAM = """
import sys, selshift
selshift.__path__.append(sys.argv[1])
sys.frozen, sys.executable = True, sys.argv[1] + "/program"
from selshift.sample import answer
print(answer(), "loaded" if answer.stats.cache_hits else "compiled")
"""


def run_installed(folder, value, cache, **environment):
    folder.mkdir()
    (folder / "sample.py").write_text(KERNEL.format(value))
    (folder / "program").write_text(folder.name)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)} | environment
    command = [sys.executable, "-c", PROGRAM, folder]
    return subprocess.check_output(command, env=environment, text=True).strip()


def test_copies_share_a_kernel_until_its_source_changes(tmp_path):
    cache = tmp_path / "cache"
    assert run_installed(tmp_path / "first", 1, cache) == "1 compiled"
    assert run_installed(tmp_path / "moved", 1, cache) == "1 loaded"
    assert run_installed(tmp_path / "edited", 2, cache) == "2 compiled"


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    only_ours = {"NUMBA_CACHE_LOCATOR_CLASSES": "selshift.runtime.compiler._Locator"}
    assert run_installed(tmp_path / "copy", 1, tmp_path / "file/cache", **only_ours) == "1 compiled"
