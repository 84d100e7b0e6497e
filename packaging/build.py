"""Build SelShift's downloads. Each step needs the result of `freeze`.

freeze   Make the bundle, in build/, for the system that this runs on.
test     Run the bundle's self-test.
pack     Write the downloads to dist/, signed if the environment names a certificate.
verify   Install a download as a user would, run its self-test, and remove it.
"""

import argparse
import sys

import for_linux
import for_macos
import for_windows
from checking import self_test
from layout import PACKAGING, SYSTEM, bundle, run, work_folder

_SYSTEMS = {"linux": for_linux, "macos": for_macos, "windows": for_windows}
_LARGEST_DOWNLOAD = 150e6


def freeze(system: str) -> None:
    folders = "--workpath", work_folder() / "work", "--distpath", bundle().parent
    options = "--noconfirm", "--log-level", "WARN"
    run(sys.executable, "-m", "PyInstaller", *options, *folders, PACKAGING / "selshift.spec")


def test(system: str) -> None:
    self_test(bundle() / _SYSTEMS[system].WINDOW)


def pack(system: str) -> None:
    for path in _SYSTEMS[system].pack():
        print(f"{path.name}: {path.stat().st_size / 1e6:.1f} MB")
        if path.stat().st_size > _LARGEST_DOWNLOAD:
            raise SystemExit(f"That is over {_LARGEST_DOWNLOAD / 1e6:.0f} MB.")


def verify(system: str) -> None:
    _SYSTEMS[system].verify()


def main() -> None:
    steps = {step.__name__: step for step in (freeze, test, pack, verify)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("steps", nargs="+", choices=steps)
    parser.add_argument(
        "--system", choices=_SYSTEMS, default=SYSTEM, help="pack a bundle that Wine made"
    )
    asked = parser.parse_args()
    for name in asked.steps:
        steps[name](asked.system)


if __name__ == "__main__":
    main()
