"""A disk image with the application, signed and notarised if the environment allows."""

import os
import platform
import tempfile
from collections.abc import Iterator
from pathlib import Path

from checking import self_test
from layout import VERSION, bundle, download, run

WINDOW = "Contents/MacOS/selshift-gui"
IDENTIFIER = "org.selshift.SelShift"

_ANALYSIS = f"{IDENTIFIER}.analysis"
_IMAGE = f"macos-{'apple-silicon' if platform.machine() == 'arm64' else 'intel'}.dmg"

INFO = {
    "CFBundleExecutable": Path(WINDOW).name,
    "CFBundleVersion": VERSION,
    "LSApplicationCategoryType": "public.app-category.education",
    "LSBackgroundOnly": False,
    "LSMinimumSystemVersion": "14.0",
    "NSHighResolutionCapable": True,
    "NSPrincipalClass": "NSApplication",
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": _ANALYSIS,
            "UTTypeDescription": "SelShift analysis",
            "UTTypeConformsTo": ["public.data", "public.content"],
            "UTTypeTagSpecification": {"public.filename-extension": ["selshift"]},
        }
    ],
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": "SelShift analysis",
            "CFBundleTypeIconFile": "selshift.icns",
            "CFBundleTypeRole": "Editor",
            "LSHandlerRank": "Owner",
            "LSItemContentTypes": [_ANALYSIS],
        },
        # Inputs are known by their content, so the Dock takes any file, and a scan's folder.
        {
            "CFBundleTypeName": "Alignment, tree or traits",
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": "Alternate",
            "LSItemContentTypes": ["public.data", "public.folder"],
        },
    ],
}


def pack() -> Iterator[Path]:
    image = download(_IMAGE)
    with tempfile.TemporaryDirectory() as folder:
        run("ditto", bundle(), Path(folder, bundle().name))
        Path(folder, "Applications").symlink_to("/Applications")
        options = "-volname", "SelShift", "-fs", "HFS+", "-format", "ULMO", "-ov"
        run("hdiutil", "create", *options, "-srcfolder", folder, image)
    if identity := os.environ.get("MACOS_SIGNING_IDENTITY"):
        run("codesign", "--sign", identity, "--timestamp", image)
        if keychain := os.environ.get("MACOS_NOTARY_KEYCHAIN"):
            account = "--keychain-profile", "selshift", "--keychain", keychain
            run("xcrun", "notarytool", "submit", image, *account, "--wait")
            run("xcrun", "stapler", "staple", image)  # This fails if Apple refused the image.
    yield image


def verify() -> None:
    with tempfile.TemporaryDirectory(suffix=" à l'écart") as folder:
        run("hdiutil", "attach", "-readonly", "-nobrowse", "-mountpoint", folder, download(_IMAGE))
        try:
            application = Path(folder, bundle().name)
            run("codesign", "--verify", "--deep", "--strict", application)
            self_test(application / WINDOW)
        finally:
            run("hdiutil", "detach", "-force", folder)
