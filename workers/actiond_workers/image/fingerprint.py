"""The perceptual hash: 64 bits that change little when an image is resized or compressed."""

import math
import statistics

import pyvips

from actiond_workers.image.picture import resized

_SIDE, _FREQUENCIES = 32, 8
# The background is near white, as on a page, yet a white logo still shows against it.
_BACKDROP = 224
_COSINES = [
    [math.cos(math.pi * frequency * (2 * place + 1) / (2 * _SIDE)) for place in range(_SIDE)]
    for frequency in range(_FREQUENCIES)
]


def perceptual_hash(image: pyvips.Image) -> str:
    """Each bit says whether one of the lowest cosine frequencies is above their median."""
    if image.hasalpha():
        image = image.flatten(background=_BACKDROP)
    rows = resized(image, _SIDE, _SIDE).colourspace("b-w").tolist()
    columns = zip(*(_transform(row) for row in rows), strict=True)
    # The values are rounded, so that floating-point noise decides no bit of a flat image.
    weights = [round(weight, 3) for column in columns for weight in _transform(list(column))]
    median = statistics.median(weights)
    return f"{sum((weight > median) << bit for bit, weight in enumerate(weights)):016x}"


def _transform(values: list[float]) -> list[float]:
    return [sum(v * c for v, c in zip(values, wave, strict=True)) for wave in _COSINES]
