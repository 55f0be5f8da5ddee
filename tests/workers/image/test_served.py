import io

import pytest
from PIL import Image

from tests.workers.image.pictures import close, corners, quarters, svg


@pytest.fixture(scope="module")
def http(serve_for_module):
    return serve_for_module("actiond_workers.image").http


def test_an_upload_gives_thumbnails_that_download(http):
    photo = io.BytesIO()
    quarters(1200, 800).save(photo, "JPEG")
    options = {"action": '{"sizes": [300]}', "trim": "false"}
    action = http.run("/images", files={"object": ("a.jpg", photo.getvalue())}, data=options)
    image = action["result"]["object"]
    assert http.get(image["encoding"][0]["contentUrl"]).content == photo.getvalue()
    thumbnail = Image.open(io.BytesIO(http.get(image["thumbnail"][0]["contentUrl"]).content))
    assert thumbnail.size == (300, 200)
    assert close(corners(thumbnail), corners(quarters()))


def test_a_cancel_stops_a_decoder_that_reports_nothing(http):
    noise = '<filter id="f"><feTurbulence baseFrequency=".1" numOctaves="9"/></filter>'
    layers = '<rect width="1900" height="1900" filter="url(#f)"/>' * 500
    slow = svg(noise + layers, 'width="1900" height="1900"')
    action = http.submit("/images", files={"object": ("slow.svg", slow)})
    http.until(action, lambda _, data: data.get("description") == "converting to PNG")
    http.post(action["execution"]["url"] + "/cancel").raise_for_status()
    assert http.finished(action)["actionStatus"] == "CanceledActionStatus"
