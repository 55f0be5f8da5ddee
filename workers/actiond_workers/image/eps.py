"""Draws an EPS file, with Ghostscript."""

import mmap
import re
import shutil
from pathlib import Path

from actiond import Context
from actiond_workers.image.conversion import Source, UnreadableError
from actiond_workers.image.limits import POINTS_PER_INCH, PROGRAM_SECONDS, drawing_scale
from actiond_workers.programs import run_program

_BOUNDING_BOX = re.compile(rb"%%BoundingBox:" + rb"[ \t]*(-?\d{1,9}(?:\.\d{0,20})?)\b" * 4)
_HEADER_BYTES = 4096


def convert_eps(path: Path, ctx: Context) -> Source:
    left, bottom, width, height = _bounding_box(path)
    scale = drawing_scale(width, height)
    # The file is copied, because Ghostscript gives meaning to `%`, `@` and `*` in a name.
    shutil.copyfile(path, ctx.scratch / "drawing.eps")
    arguments = [
        *("-q", "-dSAFER", "-dBATCH", "-dNOPAUSE", "-dLastPage=1"),
        *("-sDEVICE=png16m", "-dTextAlphaBits=4", "-dGraphicsAlphaBits=4"),
        "-sOutputFile=page.png",
        # This option fixes the size, so the file cannot ask for a larger page.
        f"-g{max(1, round(width * scale))}x{max(1, round(height * scale))}",
        f"-r{scale * POINTS_PER_INCH:f}",
        *("-c", f"<< /Install {{ {-left:f} {-bottom:f} translate }} >> setpagedevice"),
        *("-f", "drawing.eps", "-c", "showpage"),
    ]
    run_program(ctx, ["gs"], arguments, purpose="read an EPS file", timeout=PROGRAM_SECONDS)
    drawn = ctx.scratch / "page.png"
    if not drawn.exists():
        raise UnreadableError("it draws no page")
    return Source(drawn, tags={})


def _bounding_box(path: Path) -> tuple[float, float, float, float]:
    """Return the left, bottom, width and height, in points."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        start = max(0, text.find(b"%!PS"))  # A preview picture may come first.
        header = text[start : start + _HEADER_BYTES]
        trailer = text.rfind(b"%%Trailer")
        if b"(atend)" in header and trailer < 0:
            raise UnreadableError("it stops before its %%Trailer")
        box_is_last = re.search(rb"%%BoundingBox:\s*\(atend\)", header)
        found = _BOUNDING_BOX.search(text, trailer if box_is_last else start)
        if not found:
            raise UnreadableError("it has no %%BoundingBox")
        left, bottom, right, top = map(float, found.groups())
    if right <= left or top <= bottom:
        raise UnreadableError("its %%BoundingBox is empty")
    return left, bottom, right - left, top - bottom
