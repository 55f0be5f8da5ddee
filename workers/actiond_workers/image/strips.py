"""Unpacks a TIFF whose compressed strips are too large to hold, as scanners write them.

libvips reads a whole strip into memory. Given a mapped file, the libtiff that comes with Pillow
decodes in place, so the pages that it has passed can be let go.
"""

import ctypes
import math
import mmap
import sys
from collections.abc import Iterator
from ctypes import CFUNCTYPE, POINTER, c_int, c_int64, c_uint16, c_uint32, c_void_p
from io import BufferedReader
from pathlib import Path
from typing import Any

import pyvips
from PIL import _imaging
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import ImageFileDirectory_v2

from actiond import Context
from actiond_workers.image.conversion import Source, UnreadableError
from actiond_workers.image.limits import check_size
from actiond_workers.image.tags import Tags, tiff_tags

LARGE_STRIP_BYTES = 32 * 2**20
_UNCOMPRESSED, _INTERLEAVED, _YCBCR = 1, 1, 6
_MAX_TIFF_BYTES = 4 * 10**9
_ROWS_AT_ONCE = 32
_PIXEL_TAGS = (
    *(Base.ImageWidth, Base.ImageLength, Base.Orientation),
    *(Base.BitsPerSample, Base.SamplesPerPixel, Base.SampleFormat, Base.ExtraSamples),
    *(Base.PhotometricInterpretation, Base.ColorMap, Base.InkSet, Base.InterColorProfile),
)


def unpack_large_strips(path: Path, ctx: Context) -> Source:
    tags = tiff_tags(path)
    if (
        max(_listed(tags, Base.StripByteCounts), default=0) <= LARGE_STRIP_BYTES
        or tags.get(Base.Compression, _UNCOMPRESSED) == _UNCOMPRESSED
        # The rest are not stored as plain rows of pixels.
        or tags.get(Base.PlanarConfiguration, _INTERLEAVED) != _INTERLEAVED
        or tags.get(Base.PhotometricInterpretation) == _YCBCR
    ):
        return Source(path)
    header = pyvips.Image.tiffload(str(path), unlimited=True)
    check_size(header.width, header.height)
    bits = max(_listed(tags, Base.BitsPerSample), default=1) * tags.get(Base.SamplesPerPixel, 1)
    row_bytes = math.ceil(header.width * bits / 8)
    if row_bytes * header.height > _MAX_TIFF_BYTES:
        return Source(path)
    unpacked = ctx.scratch / "unpacked.tif"
    with unpacked.open("wb") as file:
        _directory(tags, header.height, row_bytes).save(file)
        file.writelines(_rows(path, header.height, row_bytes, ctx))
    return Source(unpacked, tags)


def _directory(tags: Tags, height: int, row_bytes: int) -> ImageFileDirectory_v2:
    """The header for the same pixels, uncompressed, in small strips that follow it."""
    directory = ImageFileDirectory_v2(prefix=b"II" if sys.byteorder == "little" else b"MM")
    directory.update({tag: tags[tag] for tag in _PIXEL_TAGS if tag in tags})
    tops = range(0, height, _ROWS_AT_ONCE)
    directory[Base.RowsPerStrip] = _ROWS_AT_ONCE
    directory[Base.StripOffsets] = tuple(top * row_bytes for top in tops)
    directory[Base.StripByteCounts] = tuple(
        min(_ROWS_AT_ONCE, height - top) * row_bytes for top in tops
    )
    return directory


def _listed(tags: Tags, tag: int) -> list[int]:
    value = tags.get(tag)
    return [n for n in (value if isinstance(value, tuple) else [value]) if isinstance(n, int)]


def _rows(path: Path, height: int, row_bytes: int, ctx: Context) -> Iterator[bytes]:
    libtiff = ctypes.CDLL(_imaging.__file__)
    libtiff.TIFFClientOpen.restype, libtiff.TIFFScanlineSize64.restype = c_void_p, c_int64
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY) as mapped:
        callbacks = _callbacks(file, mapped)
        tiff = c_void_p(libtiff.TIFFClientOpen(b"TIFF", b"r", None, *callbacks))
        if not tiff:
            raise UnreadableError("its header is damaged")
        try:
            if libtiff.TIFFScanlineSize64(tiff) != row_bytes:
                raise UnreadableError("its header contradicts itself")
            row = ctypes.create_string_buffer(row_bytes)
            for number in range(height):
                if libtiff.TIFFReadScanline(tiff, row, c_uint32(number), c_uint16(0)) != 1:
                    raise UnreadableError(f"row {number} does not decode")
                yield row.raw
                if number % _ROWS_AT_ONCE == 0:
                    mapped.madvise(mmap.MADV_DONTNEED)
                    ctx.sleep(0)  # This notices a cancel.
        finally:
            libtiff.TIFFClose(tiff)


def _callbacks(file: BufferedReader, mapped: mmap.mmap) -> list[Any]:
    """Read, write, seek, close, size, map and unmap, as TIFFClientOpen takes them."""
    address = ctypes.addressof(ctypes.c_char.from_buffer(mapped))

    def read(_: None, into: int, size: int) -> int:
        return file.readinto((ctypes.c_char * size).from_address(into))

    def seek(_: None, offset: int, whence: int) -> int:
        return file.seek(offset, whence) if 0 <= offset <= len(mapped) else -1

    def map_file(_: None, start: Any, size: Any) -> int:
        start[0], size[0] = address, len(mapped)
        return 1

    transfer = CFUNCTYPE(c_int64, c_void_p, c_void_p, c_int64)
    return [
        transfer(read),
        transfer(lambda *_: -1),
        CFUNCTYPE(c_int64, c_void_p, c_int64, c_int)(seek),
        CFUNCTYPE(c_int, c_void_p)(lambda _: 0),
        CFUNCTYPE(c_int64, c_void_p)(lambda _: len(mapped)),
        CFUNCTYPE(c_int, c_void_p, POINTER(c_void_p), POINTER(c_int64))(map_file),
        CFUNCTYPE(None, c_void_p, c_void_p, c_int64)(lambda *_: None),
    ]
