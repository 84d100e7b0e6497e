import ast
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TRIMMING = runpy.run_path(str(ROOT / "packaging/trimming.py"))


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (package + alias.name for alias in node.names)


def test_the_bundle_leaves_out_nothing_that_we_import_but_dask():
    sources = [*(ROOT / "engine").rglob("*.py"), *(ROOT / "selshift_gui").rglob("*.py")]
    names = {name for path in sources for name in imported_names(path)}
    absent = tuple(f"{module}." for module in TRIMMING["MODULES"])
    assert {name for name in names if f"{name}.".startswith(absent)} == {"distributed"}


@pytest.mark.parametrize(
    ("path", "wanted"),
    [
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        ("PySide6/plugins/platforms/qwindows.dll", True),
        ("PySide6/Qt/plugins/platforms/libqwayland.so", True),
        ("PySide6/Qt/plugins/platforms/libqvnc.so", False),
        ("PySide6/Qt/lib/QtDBus.framework/Versions/A/QtDBus", True),
        ("PySide6/Qt/lib/QtNetwork.framework/Versions/A/QtNetwork", False),
        ("pyarrow/libarrow_python.2700.dylib", True),
        ("pyarrow/libarrow_flight.2700.dylib", False),
    ],
)
def test_trimming_keeps_what_the_self_test_cannot_reach_here(path, wanted):
    assert TRIMMING["is_wanted"](path) == wanted
