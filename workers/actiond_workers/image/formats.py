"""The image formats: how each is recognised by its content, and how it is opened."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pyvips

from actiond import Abort
from actiond_workers.image.tags import Tags, embedded_tags, is_lab, jpeg_tags, png_tags, tiff_tags

HEAD_BYTES = 64 * 1024
MAX_SVG_MIB = 64

Reader = Callable[[Path, int], pyvips.Image]
"""Opens a file without decoding it, for one pass from top to bottom.

The number says how many times smaller the image may be, if the decoder gains by that.
"""


@dataclass(frozen=True)
class Format:
    """One row of the table. A format with no `read` is recognised only to be refused by name."""

    name: str
    media_type: str
    signature: bytes
    read: Reader | None = None
    tags: Callable[[Path, pyvips.Image], Tags] = embedded_tags
    confirm: Callable[[Path], bool] = lambda path: True


def _read_with(loader: str, **options: object) -> Reader:
    def read(path: Path, shrink: int) -> pyvips.Image:
        # Left alone, libvips fills in what a truncated file lacks.
        return pyvips.Operation.call(
            loader, str(path), access="sequential", fail_on="error", **options
        )

    return read


def _read_jpeg(path: Path, shrink: int) -> pyvips.Image:
    supported = max(factor for factor in (1, 2, 4, 8) if factor <= shrink)
    return _read_with("jpegload", shrink=supported)(path, shrink)


def _read_svg(path: Path, shrink: int) -> pyvips.Image:
    if path.stat().st_size > MAX_SVG_MIB * 2**20:
        raise Abort(f"The SVG is larger than {MAX_SVG_MIB} MiB. Send it as a PNG.")
    # From memory it has no base URL, so librsvg follows no reference but `data:`.
    # An inch is 96 pixels, as in a browser; `scale` undoes the zoom that comes with `dpi`.
    return pyvips.Image.svgload_buffer(
        path.read_bytes(), access="sequential", dpi=96, scale=72 / 96
    )


# Or libtiff refuses a compressed strip past 50 MiB, and scanners write a page as one strip.
_read_tiff = _read_with("tiffload", unlimited=True)

_TIFF = rb"II[*+]\0|MM\0[*+]"
_SVG = rb"(\xef\xbb\xbf)?\s*(?=<)(?!(?i:<!doctype html|<html)).*?<(\w{1,32}:)?svg[\s>/]"

FORMATS = (
    Format("JPEG", "image/jpeg", rb"\xff\xd8\xff", _read_jpeg, jpeg_tags),
    Format("PNG", "image/png", rb"\x89PNG\r\n\x1a\n", _read_with("pngload"), png_tags),
    Format("Lab TIFF", "image/tiff", _TIFF, confirm=is_lab),
    Format("TIFF", "image/tiff", _TIFF, _read_tiff, tiff_tags),
    Format("WebP", "image/webp", rb"RIFF....WEBP", _read_with("webpload")),
    Format("AVIF", "image/avif", rb"....ftyp(....){0,8}avi[fs]", _read_with("heifload")),
    Format("GIF", "image/gif", rb"GIF8[79]a", _read_with("gifload")),
    Format("SVG", "image/svg+xml", _SVG, _read_svg),
    Format("HEIC", "image/heic", rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)"),
    Format("BMP", "image/bmp", rb"BM.{12}[\x0c-\x7c]\0\0\0"),
    Format("JPEG 2000", "image/jp2", rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51"),
    Format("PSD", "image/vnd.adobe.photoshop", rb"8BPS"),
    Format("PDF", "application/pdf", rb"%PDF-"),
    Format("EPS", "application/postscript", rb"%!PS|\xc5\xd0\xd3\xc6"),
    Format("EMF", "image/emf", rb"\x01\0\0\0.{36} EMF"),
    Format("WMF", "image/wmf", rb"\xd7\xcd\xc6\x9a|[\x01\x02]\0\x09\0\0[\x01\x03]"),
)

SEND_INSTEAD = "Send one of: " + ", ".join(row.name for row in FORMATS if row.read) + "."


def identify(path: Path) -> Format:
    """The first row that the file's content matches."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if not head:
        raise Abort("The file is empty. Upload it again.")
    for row in FORMATS:
        if re.match(row.signature, head, re.DOTALL) and row.confirm(path):
            return row
    raise Abort(f"The file's content is not an image in a known format. {SEND_INSTEAD}")
