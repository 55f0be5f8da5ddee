"""The image worker in a process that cannot import the libraries of the `image` extra."""

import json
import subprocess
import sys

import pillow_heif
import pytest
from PIL import Image, ImageCms
from PIL.ExifTags import IFD, Base

from tests.workers.image.pictures import facts, quarters

PLAIN = ["a.jpg", "a.png", "a.webp", "a.avif", "a.tif", "a.gif"]
EXTRA = {
    "a.bmp": "a BMP file",
    "a.jp2": "a JPEG 2000 file",
    "a.pdf": "a PDF file",
    "a.psd": "a PSD file",
    "a.heic": "a HEIC file",
    "strip.tif": "a TIFF with very large strips",
}
PROGRAM = """
import json, pathlib, sys
sys.modules.update(PIL=None, pillow_heif=None, pypdfium2=None)
from actiond.testing import run
from actiond_workers.image import process_image, strips
strips.LARGE_STRIP_BYTES = 1000
paths = pathlib.Path(sys.argv[1]).iterdir()
print(json.dumps({path.name: run(process_image, {"object": path}).action for path in paths}))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    exif = Image.Exif()
    exif.update({Base.Make: "Acme", Base.Orientation: 6, IFD.Exif: {Base.FNumber: 2.8}})
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for name in PLAIN:
        quarters().save(folder / name, exif=exif.tobytes(), icc_profile=profile)
    for name in ("a.bmp", "a.jp2", "a.pdf"):
        quarters().save(folder / name)
    (folder / "a.psd").write_bytes(b"8BPS")
    pillow_heif.from_pillow(quarters()).save(folder / "a.heic")
    Image.effect_noise((100, 100), 50).save(folder / "strip.tif", compression="tiff_lzw")
    return folder


@pytest.fixture(scope="module")
def actions(folder):
    return json.loads(subprocess.check_output([sys.executable, "-c", PROGRAM, folder]))


@pytest.mark.parametrize("name", PLAIN)
def test_a_photo_gives_the_same_result_as_with_the_extra(actions, folder, process, name):
    image, expected = actions[name]["result"]["object"], process(folder / name)
    assert image["thumbnail"][0]["sha256"] == expected["thumbnail"][0]["sha256"]
    assert facts(image) == facts(expected)
    if name != "a.gif":
        assert (image["width"], facts(image)["make"], facts(image)["fNumber"]) == (80, "Acme", 2.8)


@pytest.mark.parametrize("name", EXTRA)
def test_a_format_that_needs_the_extra_names_it(actions, name):
    error = actions[name]["error"]
    assert error["name"] == "Abort"
    assert error["description"].startswith(f"Reading {EXTRA[name]} needs the `image` extra")
    assert "actiond[image]" in error["description"]
