"""Finds the content of an image inside its white or transparent margins."""

import pyvips

from actiond_workers.image.picture import Box

# The threshold is low, because shrinking has already faded any thin line.
_THRESHOLD = 5


def content_box(image: pyvips.Image) -> Box:
    """Return the box inside the margins, or the whole image if it has none or is blank."""
    if not image.hasalpha():
        ink, background = image, 255
    elif _has_transparent_edge(image[3]):
        # Here white is content: think of a logo for a dark page.
        ink, background = image[3], 0
    else:
        ink, background = image.flatten(background=255), 255
    box = Box(*ink.find_trim(background=background, threshold=_THRESHOLD, line_art=True))
    return box if box.width and box.height else Box(0, 0, image.width, image.height)


def _has_transparent_edge(alpha: pyvips.Image) -> bool:
    width, height = alpha.width, alpha.height
    rows = [alpha.crop(0, y, width, 1) for y in (0, height - 1)]
    columns = [alpha.crop(x, 0, 1, height) for x in (0, width - 1)]
    return any(edge.min() <= _THRESHOLD for edge in rows + columns)
