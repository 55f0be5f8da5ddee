"""Files through a running service, with S3 or a folder there or away."""

import random
import re
import sys

import pytest

from actiond.blobs import BlobsUnavailable, open_blobs
from actiond.model.errors import SetupError
from tests.support.s3 import s3_server
from tests.support.service import wait_until

TASKS = """
from pathlib import Path
import actiond

@actiond.action
def reverse(object: actiond.File, ctx: actiond.Context) -> Path:
    path = ctx.scratch / "reversed.bin"
    path.write_bytes(object.path.read_bytes()[::-1])
    return path
"""
CONTENT = random.Random(1).randbytes(9 * 2**20)


def serve_on(serve, folder, s3, tasks=TASKS):
    (folder / "tasks.py").write_text(tasks)
    return serve("tasks.py", "--blobs", s3.url + "/service", env=s3.env)


def test_files_go_through_the_bucket_until_their_action_is_deleted(serve, tmp_path, s3):
    def stored():
        return [key for key in s3.objects() if re.match("files/service/../", key)]

    http = serve_on(serve, tmp_path, s3).http
    action = http.run("/reverse", files={"object": ("in.bin", CONTENT)})
    assert action["actionStatus"] == "CompletedActionStatus", action
    url, expected = action["result"]["contentUrl"], CONTENT[::-1]
    assert len(stored()) == 2

    whole = http.get(url)
    assert whole.content == expected
    assert whole.headers["etag"] == f'"{action["result"]["sha256"]}"'
    assert whole.headers["x-content-type-options"] == "nosniff"
    assert http.head(url).headers["content-length"] == str(len(CONTENT))
    assert http.get(url, headers={"if-none-match": whole.headers["etag"]}).status_code == 304
    part = http.get(url, headers={"range": "bytes=1000-700999"})
    assert (part.status_code, part.content) == (206, expected[1000:701000])
    ends = http.get(url, headers={"range": "bytes=0-19,-20"}).content
    assert expected[:20] in ends and expected[-20:] in ends
    assert http.get(url, headers={"range": f"bytes={len(CONTENT)}-"}).status_code == 416

    assert http.delete(action["execution"]["url"]).is_success
    wait_until(lambda: not stored(), what="the objects to be removed")

    cut_short = b'--b\r\nContent-Disposition: form-data; name="f"; filename="f"\r\n\r\n' + CONTENT
    headers = {"content-type": "multipart/form-data; boundary=b"}
    assert http.post("/blobs", content=cut_short, headers=headers).status_code == 400
    assert stored() + s3.unfinished_uploads() == []


def test_s3_being_away_is_a_503_and_a_failure_that_names_it(serve, tmp_path):
    impatient = TASKS + "from actiond.blobs import store\nstore._OUTAGE_TIMEOUT_SECONDS = 0.1"
    with s3_server(tmp_path) as s3:
        http = serve_on(serve, tmp_path, s3, impatient).http
        media = http.post("/blobs?name=empty", content=b"").json()
        assert http.get(media["contentUrl"]).content == b""
    action = http.submit("/reverse", {"object": media})
    for answer in (http.get(media["contentUrl"]), http.post("/blobs", content=CONTENT)):
        assert answer.status_code == 503
        assert "S3 is unavailable" in answer.text and "127.0.0.1" not in answer.text
    http.until(action, lambda _, data: "S3 is unavailable" in str(data))


def test_a_host_without_the_folder_says_so(serve, tmp_path):
    (tmp_path / "tasks.py").write_text(TASKS)
    service = serve("tasks.py", "--blobs", tmp_path / "shared")
    media = service.http.post("/blobs", content=b"text").json()
    (tmp_path / "shared").rename(tmp_path / "elsewhere")
    said = "blob folder does not exist on this host"
    for answer in (service.http.get(media["contentUrl"]), service.http.post("/blobs", content=b"")):
        assert answer.status_code == 503 and said in answer.text
    action = service.http.submit("/reverse", {"object": media})
    service.http.until(action, lambda _, data: said in str(data))


def test_a_missing_bucket_stops_the_start_and_is_not_a_missing_file(s3, use_env, tmp_path):
    use_env(s3.env)
    store = open_blobs("s3://no-such-bucket")
    with pytest.raises(SetupError, match=r"^[^\n]*s3://no-such-bucket.*NoSuchBucket[^\n]*$"):
        store.prepare()
    with pytest.raises(BlobsUnavailable):
        store.copy_to("a" * 32, tmp_path / "out")


def test_a_missing_driver_names_the_extra(s3, use_env, monkeypatch):
    use_env(s3.env)
    monkeypatch.setitem(sys.modules, "obstore", None)
    with pytest.raises(SetupError, match=r"pip install .*\[s3\]"):
        open_blobs(s3.url).prepare()


@pytest.mark.parametrize("location", ["s3://", "gs://bucket", "s3://me:secret@bucket"])
def test_another_kind_of_url_is_refused(location):
    with pytest.raises(SetupError, match="a folder or s3://bucket/prefix"):
        open_blobs(location)
