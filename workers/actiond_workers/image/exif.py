"""The facts that `exifData` lists: colour type, resolution and camera, and nothing else."""

import math
from numbers import Real

import pyvips

from actiond_workers.image.tags import CENTIMETRE, INCH, Tag, Tags
from actiond_workers.results import PropertyValue

MAX_TEXT = 200
_UNITS_PER_INCH = {INCH: 1.0, CENTIMETRE: 2.54}
_CAMERA_TEXTS = {"make": Tag.MAKE, "model": Tag.MODEL, "lensModel": Tag.LENS_MODEL}
_CAMERA_NUMBERS = {
    "exposureTime": (Tag.EXPOSURE_TIME, "s"),
    "fNumber": (Tag.F_NUMBER, None),
    "focalLength": (Tag.FOCAL_LENGTH, "mm"),
    "iso": (Tag.ISO_SPEED, None),
}


def exif_data(
    header: pyvips.Image, tags: Tags, color_type: str | None, *, turned: bool
) -> list[PropertyValue]:
    """`turned` says that the image is displayed at a right angle to how it is stored."""
    facts = [_fact("colorType", color_type or _color_type(header))]
    names = ("resolutionY", "resolutionX") if turned else ("resolutionX", "resolutionY")
    if per_inch := _UNITS_PER_INCH.get(tags.get(Tag.RESOLUTION_UNIT, INCH)):
        for name, tag in zip(names, (Tag.X_RESOLUTION, Tag.Y_RESOLUTION), strict=True):
            if ppi := round(_positive(tags.get(tag)) * per_inch, 1):
                facts.append(_fact(name, ppi, "ppi"))
    for name, tag in _CAMERA_TEXTS.items():
        if text := _text(tags.get(tag)):
            facts.append(_fact(name, text))
    for name, (tag, unit) in _CAMERA_NUMBERS.items():
        if number := _positive(tags.get(tag)):
            facts.append(_fact(name, number, unit))
    return facts


def _color_type(header: pyvips.Image) -> str:
    if header.get_typeof("palette"):
        return "Palette"
    if header.interpretation == "cmyk":
        return "CMYK"
    if header.interpretation == "labs":
        return "Lab"
    colours = "Grayscale" if header.bands < 3 else "RGB"
    return f"{colours} with alpha" if header.hasalpha() else colours


def _positive(value: object) -> float:
    number = float(value) if isinstance(value, Real) else 0.0
    return number if 0 < number < math.inf else 0.0


def _text(value: object) -> str:
    return value.partition("\0")[0].strip()[:MAX_TEXT] if isinstance(value, str) else ""


def _fact(name: str, value: str | float, unit: str | None = None) -> PropertyValue:
    fact: PropertyValue = {"@type": "PropertyValue", "name": name, "value": value}
    if unit:
        fact["unitText"] = unit
    return fact
