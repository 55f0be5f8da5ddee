"""HEIC files made here, so that the decoder is tested where the public samples are absent."""

import io

import pillow_heif
from PIL import Image
from PIL.ExifTags import Base

from tests.workers.image.pictures import BLUE, GREEN, GREY, RED, close, corners, quarters


def heic(image, **options):
    content = io.BytesIO()
    pillow_heif.from_pillow(image).save(content, quality=95, **options)
    return content.getvalue()


def test_a_heic_keeps_its_size_and_colours(process, opened):
    image = process(heic(quarters()), "photo")
    assert image["encoding"][0]["encodingFormat"] == "image/heic"
    assert (image["width"], image["height"]) == (120, 80)
    assert close(corners(opened(image["thumbnail"][0])), [RED, GREEN, BLUE, GREY])


def test_a_rotated_heic_is_turned_upright_once(process, opened):
    exif = Image.Exif()
    exif[Base.Orientation] = 6
    image = process(heic(quarters(), exif=exif.tobytes()), "photo")
    assert (image["width"], image["height"]) == (80, 120)
    assert close(corners(opened(image["thumbnail"][0])), [BLUE, RED, GREY, GREEN])


def test_a_heic_keeps_its_transparency(process, opened):
    picture = quarters()
    picture.putalpha(128)
    thumbnail = opened(process(heic(picture), "photo")["thumbnail"][0])
    assert abs(thumbnail.getpixel((30, 20))[3] - 128) <= 2
