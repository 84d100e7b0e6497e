"""A Debian package and a portable archive."""

import platform
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from checking import self_test
from layout import CONTENTS, PACKAGING, ROOT, SUMMARY, VERSION, bundle, download, icons, output, run

WINDOW = "selshift-gui"

_ARCHIVE = f"linux-{platform.machine()}.tar.xz"
_LEVEL = 8  # The least at which xz sees that the two programs hold the same code.
_CONTROL = """\
Package: selshift
Version: {version}
Architecture: {architecture}
Maintainer: The SelShift developers
Installed-Size: {kibibytes}
Depends: {libraries}, fonts-dejavu-core
Section: science
Priority: optional
Description: {summary}
 Open an alignment and a tree, paint the branches that have a trait, and test
 every site. This package has the window and the selshift command.
"""


def strip_symbols() -> None:
    """Only of the libraries that have many: strip can break those that auditwheel has patched."""
    folders = "fontTools", "kiwisolver", "llvmlite", "pyarrow", "python3.*"
    names = "libpython*", *(f"{folder}/**/*.so*" for folder in folders)
    run(
        "strip",
        "--strip-unneeded",
        *(f for name in names for f in (bundle() / CONTENTS).glob(name)),
    )


def pack() -> Iterator[Path]:
    yield _package()
    archive, owner = download(_ARCHIVE), ("--owner=0", "--group=0", "--mode=go=rX")
    run(
        "tar",
        "-cf",
        archive,
        "-I",
        f"xz -T0 -{_LEVEL}",
        "--sort=name",
        *owner,
        "SelShift",
        cwd=bundle().parent,
    )
    yield archive


def verify() -> None:
    with tempfile.TemporaryDirectory(suffix=" à l'écart") as folder:
        run("tar", "-xf", download(_ARCHIVE), "-C", folder)
        self_test(Path(folder, "SelShift", WINDOW))


def _package() -> Path:
    architecture = output("dpkg", "--print-architecture")
    package = download(f"linux-{architecture}.deb")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "debian/selshift")
        _lay_out(root)
        (root / "DEBIAN").mkdir()
        control = _CONTROL.format(
            version=VERSION,
            architecture=architecture,
            kibibytes=output("du", "-sk", root).split()[0],
            libraries=_needed_packages(root),
            summary=SUMMARY,
        )
        (root / "DEBIAN/control").write_text(control, "utf-8")
        run("chmod", "-R", "u+w,go=rX", root)
        run("dpkg-deb", "--root-owner-group", "-Zxz", f"-z{_LEVEL}", "--build", root, package)
    return package


def _lay_out(root: Path) -> None:
    """Debian's own triggers then update the menus, icons and file types."""
    from artwork import SIZES, SOURCE

    shutil.copytree(bundle(), root / "opt/selshift", symlinks=True)
    shared = {
        "applications/selshift.desktop": PACKAGING / "linux/selshift.desktop",
        "mime/packages/selshift.xml": PACKAGING / "linux/selshift.xml",
        "doc/selshift/copyright": ROOT / "LICENSE",
        "icons/hicolor/scalable/apps/selshift.svg": SOURCE,
        **{f"icons/hicolor/{n}x{n}/apps/selshift.png": icons() / f"{n}.png" for n in SIZES},
    }
    for name, source in shared.items():
        (root / "usr/share" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, root / "usr/share" / name)
    (root / "usr/bin").mkdir()
    for program in "selshift", WINDOW:
        (root / "usr/bin" / program).symlink_to(f"/opt/selshift/{program}")


def _needed_packages(root: Path) -> str:
    """Debian's tool reads them, and the oldest glibc that will do, from the libraries' symbols."""
    contents = root / "opt/selshift" / CONTENTS
    libraries = [
        path for path in contents.rglob("*.so*") if path.is_file() and not path.is_symlink()
    ]
    (root.parent / "control").write_text(
        "Source: selshift\n\nPackage: selshift\nArchitecture: any\n"
    )
    inside = [file.name.replace(".so.", " ") for file in contents.glob("lib*.so.*")]
    (root.parent / "shlibs.local").write_text("".join(f"{name}\n" for name in inside))
    options = "-O", "--warnings=0", "--ignore-missing-info", f"-l{contents}"
    found = output("dpkg-shlibdeps", *options, *libraries, cwd=root.parents[1])
    # Its other versions are Debian's caution, and would shut out Ubuntu 22.04.
    needs = found.removeprefix("shlibs:Depends=").split(", ")
    return ", ".join(n if n.startswith(("libc6 ", "libstdc++6 ")) else n.split()[0] for n in needs)
