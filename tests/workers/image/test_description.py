import base64
import hashlib

import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from tests.workers.image.pictures import bits_apart, facts, quarters, svg


@pytest.mark.parametrize(
    ("name", "types"),
    [
        ("a.jpg", ["image/jpeg"]),
        ("a.png", ["image/png"]),
        ("a.tif", ["image/tiff", "image/png"]),
        ("a.webp", ["image/webp", "image/png"]),
        ("a.avif", ["image/avif", "image/png"]),
        ("a.gif", ["image/gif", "image/png"]),
        ("a.bmp", ["image/bmp", "image/png"]),
        ("a.jp2", ["image/jp2", "image/png"]),
        ("a.pdf", ["application/pdf", "image/png"]),
    ],
)
def test_encoding_lists_the_original_then_a_png_if_needed(process, opened, tmp_path, name, types):
    image = process(quarters(), name)
    original, *made = image["encoding"]
    assert [each["encodingFormat"] for each in image["encoding"]] == types
    assert original["sha256"] == hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()
    for each in made + image["thumbnail"]:
        assert each["isBasedOn"] == original["contentUrl"]
        assert opened(each).size == (each["width"], each["height"])
        assert opened(each).get_format_mimetype() == each["encodingFormat"]


def test_a_data_url_is_stored_rather_than_repeated(process, opened, tmp_path):
    quarters().save(tmp_path / "a.png")
    url = "data:image/png;base64," + base64.b64encode((tmp_path / "a.png").read_bytes()).decode()
    image = process({"@type": "ImageObject", "contentUrl": url})
    assert url not in str(image)
    assert opened(image["encoding"][0]).size == (120, 80)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp", "a.avif"])
def test_the_camera_is_reported_but_its_place_is_not(process, opened, name):
    exif = Image.Exif()
    exif.update({Base.Make: "Acme (UK)", Base.Model: "Box 2"})
    exif[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (48.0, 51.0, 30.0)}
    exif[IFD.Exif] = {Base.FNumber: 2.8}
    image = process(quarters(), name, save={"exif": exif.tobytes()})
    assert facts(image) == {
        "colorType": "RGB",
        "make": "Acme (UK)",
        "model": "Box 2",
        "fNumber": 2.8,
    }
    for made in image["thumbnail"] + image["encoding"][1:]:
        assert not opened(made).getexif()
        assert not {"icc_profile", "xmp"} & set(opened(made).info)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
def test_resolution_is_given_only_if_the_file_states_it(process, name):
    assert facts(process(quarters(), name)) == {"colorType": "RGB"}
    stated = facts(process(quarters(), name, save={"dpi": (300, 72)}))
    assert (stated["resolutionX"], stated["resolutionY"]) == (300, 72)


@pytest.mark.parametrize(
    ("mode", "name", "expected"),
    [
        ("1", "a.tif", "Grayscale"),
        ("LA", "a.png", "Grayscale with alpha"),
        ("P", "a.png", "Palette"),
        ("RGBA", "a.png", "RGB with alpha"),
        ("CMYK", "a.jpg", "CMYK"),
        ("P", "a.bmp", "Palette"),
        ("LA", "a.jp2", "Grayscale with alpha"),
        ("LAB", "a.tif", "Lab"),
    ],
)
def test_colour_type_is_the_files_own(process, mode, name, expected):
    assert facts(process(quarters().convert(mode), name))["colorType"] == expected


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize("exif", [b"junk" * 9, b"II*\0\x08\0\0\0\xff\xff\x01"])
def test_damaged_exif_does_not_spoil_good_pixels(process, exif):
    assert process(quarters(), "a.jpg", save={"exif": b"Exif\0\0" + exif})["width"] == 120


def test_the_hash_follows_the_look_and_not_the_file(process):
    fractal = Image.effect_mandelbrot((900, 600), (-1.6, -0.3, 0.3, 1.0), 40)
    original = process(fractal, "a.png")
    copy = process(fractal.resize((300, 200)), "b.jpg", save={"quality": 40}, logo=True)
    assert bits_apart(original, copy) <= 6
    assert bits_apart(original, process(fractal.rotate(180), "c.png")) >= 20


@pytest.mark.parametrize(
    "size", ['width="96" height="48"', 'width="1in" height="12.7mm"', 'viewBox="0 0 96 48"']
)
def test_an_svg_has_the_size_that_a_browser_gives_it(process, size):
    image = process(svg('<circle r="30"/>', size), "a.svg")
    assert (image["width"], image["height"]) == (96, 48)
