import json

from tests.support.shared_data import SHARED_DATA, needs_shared_data
from tests.workers.image.pictures import bits_apart

pytestmark = needs_shared_data

MEDIA = SHARED_DATA / "media"
UNSUPPORTED = {"jp2": "JPEG 2000"} | {
    kind: kind.upper() for kind in ("heic", "wmf", "emf", "bmp", "psd", "pdf", "eps")
}


def test_each_public_image_is_measured_or_refused_by_name(process, refusal, opened):
    expected = json.loads((MEDIA / "expected.json").read_text())
    paths = sorted((MEDIA / "images").iterdir())
    assert paths
    for path in paths:
        known = expected[f"images/{path.name}"]
        if called := "Lab TIFF" if ".Lab." in path.name else UNSUPPORTED.get(known["format"]):
            assert f"format is {called}," in refusal(path)
            continue
        image = process(path)
        assert known["format"] in image["encoding"][0]["encodingFormat"], path
        if "width" in known:
            assert (image["width"], image["height"]) == (known["width"], known["height"]), path
        ranges = opened(image["thumbnail"][0]).convert("RGBA").getextrema()
        is_one_colour = path.name == "pillow-multipage.tiff"
        assert (max(high - low for low, high in ranges) > 100) != is_one_colour, path


def test_one_photograph_in_five_orientations_has_nearly_one_hash(process):
    first, *others = (process(MEDIA / f"images/exif-Landscape_{n}.jpg") for n in (1, 3, 4, 6, 8))
    assert max(bits_apart(first, other) for other in others) <= 4
