"""An image file as it is displayed: upright and in sRGB, at any size, in bounded memory."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import pyvips

from actiond import ProgressEvent
from actiond_workers.image.colour import Range, range_to_stretch, to_srgb
from actiond_workers.image.formats import Reader, identify
from actiond_workers.image.limits import check_size
from actiond_workers.image.steps import watched

_UPRIGHT, _FIRST_TURNED = 1, 5
# For each Exif orientation: whether the displayed x, then y, runs against the stored axis.
_REVERSED = {2: (1, 0), 3: (1, 1), 4: (0, 1), 6: (1, 0), 7: (1, 1), 8: (0, 1)}


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    def scaled(self, x: float, y: float) -> "Box":
        left, top = int(self.left * x), int(self.top * y)
        right, bottom = round((self.left + self.width) * x), round((self.top + self.height) * y)
        return Box(left, top, max(1, right - left), max(1, bottom - top))


@dataclass(frozen=True)
class Picture:
    path: Path
    read: Reader
    width: int
    height: int
    orientation: int
    stretch: Range | None = None

    @classmethod
    def of(cls, path: Path, read: Reader, header: pyvips.Image, step: ProgressEvent) -> Self:
        """Describe the image, and refuse an oversized one before anything is decoded."""
        width, height = header.width, header.height
        check_size(width, height)
        orientation = header.get("orientation") if header.get_typeof("orientation") else _UPRIGHT
        if orientation >= _FIRST_TURNED:
            width, height = height, width
        picture = cls(path, read, width, height, orientation)
        if header.format == "uchar":
            return picture
        with watched(header, step, "measuring the range of values") as image:
            return replace(picture, stretch=range_to_stretch(image))

    @property
    def turned(self) -> bool:
        return self.orientation >= _FIRST_TURNED

    @property
    def whole(self) -> Box:
        return Box(0, 0, self.width, self.height)

    def decode(self, box: Box, scale: float, step: ProgressEvent) -> pyvips.Image:
        """Decode a part of the picture into memory, at `scale` times its size."""
        stored = self._stored(box)
        image = self.read(self.path, min(int(1 / scale), box.width, box.height))
        if box != self.whole:
            whole = self._stored(self.whole)
            image = image.crop(
                *stored.scaled(image.width / whole.width, image.height / whole.height)
            )
        size = stored._replace(left=0, top=0).scaled(scale, scale)
        shrunk = resized(to_srgb(image, self.stretch), size.width, size.height)
        with watched(shrunk, step, "decoding") as image:
            # Turning needs every row at once, so it comes after shrinking.
            return self._upright(image.copy_memory())

    def as_png(self, path: Path, step: ProgressEvent) -> Self:
        """Write and return a full-size copy, so that the original is not decoded again."""
        image = to_srgb(self.read(self.path, 1), self.stretch)
        if self.orientation != _UPRIGHT:
            # Tiles on disk can be read in any order, without holding the image in memory.
            tiles = str(path.with_suffix(".tiles"))
            with watched(image, step, "turning upright") as unturned:
                unturned.tiffsave(tiles, tile=True, bigtiff=True, keep="none")
            image = self._upright(pyvips.Image.tiffload(tiles))
        with watched(image, step, "converting to PNG") as image:
            image.pngsave(str(path), compression=3, filter="up", keep="none")
        read = identify(path).read
        return replace(self, path=path, read=read, orientation=_UPRIGHT, stretch=None)

    def _upright(self, image: pyvips.Image) -> pyvips.Image:
        image = image.copy()
        image.set_type(pyvips.GValue.gint_type, "orientation", self.orientation)
        return image.autorot()

    def _stored(self, box: Box) -> Box:
        x_reversed, y_reversed = _REVERSED.get(self.orientation, (0, 0))
        left = self.width - box.left - box.width if x_reversed else box.left
        top = self.height - box.top - box.height if y_reversed else box.top
        if self.turned:
            return Box(top, left, box.height, box.width)
        return Box(left, top, box.width, box.height)


def resized(image: pyvips.Image, width: int, height: int) -> pyvips.Image:
    if (image.width, image.height) == (width, height):
        return image
    x, y = width / image.width, height / image.height
    if not image.hasalpha():
        return image.resize(x, vscale=y)
    # Premultiplying keeps the hidden colour of transparent pixels from bleeding into the edges.
    # The result is kept as bytes, as floats would take four times the memory in `resize`.
    weighted = image.premultiply().linear(1, 0.5, uchar=True)
    return weighted.resize(x, vscale=y).unpremultiply().linear(1, 0.5, uchar=True)
