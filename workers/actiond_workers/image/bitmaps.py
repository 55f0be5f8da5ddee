"""Converts BMP, JPEG 2000, PSD and HEIC to a plain TIFF, with Pillow."""

import os
import re
import struct
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import pyvips
from PIL import Image, ImageChops
from PIL.BmpImagePlugin import BmpImageFile
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile
from PIL.PsdImagePlugin import PsdImageFile
from pillow_heif.as_plugin import HeifImageFile

from actiond import Abort, Context
from actiond_workers.image.conversion import Source, UnreadableError
from actiond_workers.image.limits import MAX_MEGAPIXELS, check_size
from actiond_workers.image.tags import INCH, Tag, Tags, resolution_tags

_COLOR_TYPES = {"P": "Palette", "PA": "Palette", "LAB": "Lab"}
_DISPLAY_P3 = 12
_PSD_HEADER_BYTES = 26
_MAX_PROFILE_BYTES = 4 * 2**20


def _convert(
    open_header: Callable[[Path], Image.Image],
    correct: Callable[[Image.Image, Path], Image.Image],
    path: Path,
    ctx: Context,
) -> Source:
    Image.MAX_IMAGE_PIXELS = MAX_MEGAPIXELS * 10**6  # Pillow's own limit is lower.
    try:
        with _opened(open_header, path) as opened:
            check_size(*opened.size)
            tags = _tags(opened)
            opened.load()  # Loading also turns the image upright.
            image = correct(opened, path)
    except (Abort, MemoryError):
        raise
    except Exception as error:  # Pillow raises all sorts, from SyntaxError to struct.error.
        raise UnreadableError(" ".join(str(error).split())) from None
    if tags.get(Tag.ORIENTATION) in (5, 6, 7, 8):
        x, y = Tag.X_RESOLUTION, Tag.Y_RESOLUTION
        tags[x], tags[y] = tags.get(y), tags.get(x)
    source = Source(ctx.scratch / "decoded.tif", tags, _COLOR_TYPES.get(image.mode))
    profile = image.info.get("icc_profile")
    if source.color_type:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.save(source.path, compression="raw", icc_profile=profile)
    return source


def _tags(image: Image.Image) -> Tags:
    x, y = image.info.get("dpi", (0, 0))
    tags = resolution_tags(x, y, INCH)
    with suppress(Exception):  # Pillow raises all sorts for damaged Exif, which is skipped.
        exif = image.getexif()
        tags |= {**exif.get_ifd(Tag.EXIF_DIRECTORY), **exif}
    return tags


def _opened(open_header: Callable[[Path], Image.Image], path: Path) -> Image.Image:
    try:
        return open_header(path)
    except MemoryError:  # Pillow asks for as much as a part of the header claims to hold.
        raise UnreadableError("its header states an impossible length") from None


def _open_psd(path: Path) -> Image.Image:
    with path.open("rb") as file:
        header = file.read(_PSD_HEADER_BYTES)
    if (bits := int.from_bytes(header[22:24])) > 8:
        raise Abort(f"The PSD has {bits} bits a channel. Save it with 8, or as a TIFF.")
    return PsdImageFile(path)


def _correct_psd(image: Image.Image, path: Path) -> Image.Image:
    """Pillow takes any fourth channel for transparency, though it may be a saved selection."""
    if image.mode != "RGBA":
        return image
    if not _psd_is_transparent(path):
        return image.convert("RGB")
    # Photoshop stores the colours as they look on white.
    *colours, alpha = image.split()
    white = ImageChops.invert(alpha)
    weighted = [ImageChops.subtract(colour, white) for colour in colours]
    corrected = Image.merge("RGBa", [*weighted, alpha]).convert("RGBA")
    corrected.info = image.info
    return corrected


def _psd_is_transparent(path: Path) -> bool:
    """Return whether the count of layers is negative, which is how a PSD says so."""
    with path.open("rb") as file:
        file.seek(_PSD_HEADER_BYTES)
        for _section in ("palette", "resources"):
            file.seek(int.from_bytes(file.read(4)), os.SEEK_CUR)
        has_layers = int.from_bytes(file.read(4)) and int.from_bytes(file.read(4))
        return bool(has_layers) and int.from_bytes(file.read(2), signed=True) < 0


def _open_heic(path: Path) -> Image.Image:
    """Refuse a truncated file first, because libheif leaves its missing tiles blank."""
    length, end = path.stat().st_size, 0
    with path.open("rb") as file:
        while end < length:
            file.seek(end)
            box = file.read(16)
            size = int.from_bytes(box[:4])
            end += (int.from_bytes(box[8:]) if size == 1 else size) or length - end
            if box[4:8] == b"mdat" and end > length:
                raise UnreadableError("it stops in the middle of its pixels")
    image: Image.Image = HeifImageFile(path)  # type: ignore[no-untyped-call]
    return image


def _correct_heic(image: Image.Image, path: Path) -> Image.Image:
    """A HEIC may name its colour space by number, in place of a profile."""
    if image.info.get("nclx_profile", {}).get("color_primaries") == _DISPLAY_P3:
        image.info.setdefault("icc_profile", pyvips.Image.profile_load("p3"))
    return image


def _correct_bmp(image: Image.Image, path: Path) -> Image.Image:
    """Read the profile that a version 5 header may embed, which Pillow ignores."""
    with path.open("rb") as file:
        header = file.read(138)
        if header[14] == 124 and header[70:74] == b"DEBM":
            offset, size = struct.unpack_from("<II", header, 126)
            file.seek(14 + offset)
            image.info["icc_profile"] = file.read(min(size, _MAX_PROFILE_BYTES))
    return image


def _correct_jp2(image: Image.Image, path: Path) -> Image.Image:
    """Read the profile in the `colr` box, which Pillow ignores."""
    with path.open("rb") as file:
        boxes = file.read(_MAX_PROFILE_BYTES).partition(b"jp2c")[0]
    if box := re.search(rb"(....)colr[\x02\x03]..", boxes, re.DOTALL):
        image.info["icc_profile"] = boxes[box.end() : box.start() + int.from_bytes(box[1])]
    return image


convert_bmp = partial(_convert, BmpImageFile, _correct_bmp)
convert_jp2 = partial(_convert, Jpeg2KImageFile, _correct_jp2)
convert_psd = partial(_convert, _open_psd, _correct_psd)
convert_heic = partial(_convert, _open_heic, _correct_heic)
