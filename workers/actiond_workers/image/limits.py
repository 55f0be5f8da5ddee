"""How large an image may be, and how large a page or a drawing is made."""

from actiond import Abort

MAX_MEGAPIXELS = 500
MAX_COLUMNS = 1_000_000  # Hundreds of rows are held at once, even of an image that is streamed.
PROGRAM_SECONDS = 60
POINTS_PER_INCH = 72
_DRAWING_PPI, _DRAWING_SIDE = 300, 4096


def check_size(width: int, height: int) -> None:
    if width * height > MAX_MEGAPIXELS * 10**6:
        raise Abort(
            f"The image is {width} x {height} pixels, past the limit of "
            f"{MAX_MEGAPIXELS} megapixels. Send a smaller one."
        )
    if width > MAX_COLUMNS:
        raise Abort(
            f"The image is {width} pixels wide, past the limit of {MAX_COLUMNS:,}. "
            "Send it in parts."
        )


def drawing_scale(width: float, height: float, units_per_inch: int = POINTS_PER_INCH) -> float:
    """Return the pixels for each unit: print quality, or less for a poster."""
    check_size(round(width), round(height))
    return min(_DRAWING_PPI / units_per_inch, _DRAWING_SIDE / max(width, height))
