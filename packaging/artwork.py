"""The application's icon in each system's format, drawn from the one SVG."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from layout import ROOT

SOURCE = ROOT / "resources/selshift_resources/icons/selshift.svg"
SIZES = (16, 24, 32, 48, 64, 128, 256)

# Apple's icons fill 824 of 1,024 pixels, and our tile fills 60 of the drawing's 64 units.
_MAC_SHARE = 824 / 1024 * 64 / 60


def write_icons(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    pictures = [_drawn(size) for size in SIZES]
    for picture in pictures:
        picture.save(folder / f"{picture.width}.png")
    sizes = [picture.size for picture in pictures]
    pictures[-1].save(folder / "selshift.ico", sizes=sizes, append_images=pictures[:-1])
    _drawn(1024, _MAC_SHARE).save(folder / "selshift.icns")


def _drawn(size: int, share: float = 1) -> Image.Image:
    image = QImage(size, size, QImage.Format.Format_RGBA8888)
    image.fill(0)
    margin = size * (1 - share) / 2
    with QPainter(image) as painter:
        QSvgRenderer(str(SOURCE)).render(
            painter, QRectF(margin, margin, size * share, size * share)
        )
    return Image.frombytes("RGBA", (size, size), bytes(image.constBits()))
