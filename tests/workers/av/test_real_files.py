import json

import pytest
from PIL import Image

from tests.support.shared_data import SHARED_DATA, needs_shared_data
from tests.workers.av.recordings import codecs, length

MEDIA = SHARED_DATA / "media"


@needs_shared_data
@pytest.mark.parametrize("name", sorted(path.name for path in MEDIA.glob("av/*")) or [None])
def test_a_real_file_agrees_with_independent_tools(process, name):
    expected = json.loads((MEDIA / "expected.json").read_text())[f"av/{name}"]
    made = process(MEDIA / "av" / name)
    assert made.object["@type"] == ("VideoObject" if expected["video"] else "AudioObject")
    if "duration" in expected:
        assert made.seconds == pytest.approx(expected["duration"], abs=0.1)
    assert [length(file) for file in made.files] == pytest.approx([made.seconds] * 2, abs=0.25)
    if expected["video"]:
        across, down = map(int, expected.get("sample_aspect_ratio", "1:1").split(":"))
        width, height = expected["width"] * across // down, expected["height"]
        assert (made.object["width"], made.object["height"]) == (width, height)
        shapes = [image.width / image.height for image in map(Image.open, made.stills)]
        assert shapes == pytest.approx([width / height] * 5, abs=0.01)
    for file in made.files:
        assert bool({"aac", "mp3", "opus"} & set(codecs(file))) == expected["audio"]
