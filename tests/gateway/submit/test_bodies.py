"""Bodies as people save them and as their clients send them."""

import asyncio
import gzip
import json
import tracemalloc

import pytest

from actiond.gateway.submit.batch import parse_actions, split_batch
from actiond.model.errors import RequestError
from actiond.model.limits import Limits
from tests.gateway.checks import problem

LIMITS = Limits(max_action_size=10_000, max_batch=20)


def read_batch(body):
    return list(parse_actions(asyncio.run(split_batch(body, LIMITS)), LIMITS))


def post_part(http, path, headers, content=b"abc"):
    body = f"--b\r\nContent-Disposition: form-data; {headers}\r\n\r\n".encode() + content
    kind = {"Content-Type": "multipart/form-data; boundary=b"}
    return http.post(path, content=body + b"\r\n--b--\r\n", headers=kind)


def test_a_byte_order_mark_is_no_part_of_a_form_or_a_text_part(http):
    saved = "object.name=zoë\r\n".encode("utf-8-sig")
    assert http.submit("/register", content=saved)["object"] == {"name": "zoë"}
    assert http.submit("/echo", files={"text": (None, "zoë".encode("utf-8-sig"))})["text"] == "zoë"


@pytest.mark.parametrize("path", ["/echo", "/actions", "/register", "/blobs"])
def test_a_compressed_body_is_refused_as_such(http, path):
    response = http.post(path, content=gzip.compress(b"{}"), headers={"Content-Encoding": "gzip"})
    assert "Content-Encoding: gzip" in problem(response, 415)["detail"]


@pytest.mark.parametrize("coding", ["identity", "UTF-8"])
def test_a_content_encoding_that_compresses_nothing_is_ignored(http, coding):
    assert http.submit("/echo", {"text": "é"}, headers={"Content-Encoding": coding})["text"] == "é"


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ('filename="a %22b%22%0D%0A.txt"', 'a "b"\r\n.txt'),
        (r'filename="a \"b\"; c.txt"', 'a "b"; c.txt'),
        ('filename="100%25 à.txt"', "100%25 à.txt"),
        ("filename*=UTF-8''zo%C3%AB.txt", "zoë.txt"),
        ("filename=\"=?utf-8?B?em/Dqy50eHQ=?=\"; filename*=utf-8''zo%C3%AB.txt", "zoë.txt"),
        ('filename="photos/"', "upload"),
    ],
)
def test_a_file_keeps_its_name_however_the_client_writes_it(http, written, name):
    assert post_part(http, "/blobs", f'name="file"; {written}').json()["name"] == name


@pytest.mark.parametrize(
    ("headers", "status", "cause"),
    [
        ('name="text"; filename="a"\r\nContent-Transfer-Encoding: base64', 415, "base64"),
        ('name="text"\r\nContent-Type: text/plain; charset=utf-16', 415, "utf-16"),
        ('name="action"', 400, "the part `action`"),
    ],
)
def test_a_part_that_cannot_be_read_is_named(http, headers, status, cause):
    assert cause in problem(post_part(http, "/echo", headers, b"a\0b\0"), status)["detail"]


@pytest.mark.parametrize(
    ("path", "body", "advice"),
    [
        ("/actions", b'{"@type": "EchoAction"}\r\n{"@type": "EchoAction"}\r\n', "one array"),
        ("/echo", b"text=hello", "-F name=value"),
        ("/measures", b"\xff\xd8\xff\xe0", "-F object=@FILE"),
    ],
)
def test_a_body_of_another_kind_is_told_how_to_be_sent(http, path, body, advice):
    assert advice in problem(http.post(path, content=body), 400)["detail"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("batch", "option"),
    [([{}] * 100_000, "--max-batch)"), ([{}, {"a": [[]] * 100_000}], "--max-action-size)")],
    ids=["many", "large"],
)
def test_a_batch_past_a_limit_is_refused_before_it_is_parsed(batch, option, encoding):
    body = json.dumps(batch).encode(encoding)
    tracemalloc.start()
    try:
        with pytest.raises(RequestError) as refusal:
            read_batch(body)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert refusal.value.status == 413 and option in refusal.value.detail
    assert peak < 4 * len(body)


def test_a_dense_batch_within_the_limits_is_read_or_its_fault_is_placed():
    batch = [{"a": [[]] * 1_000, "b": '"],'}] * 20
    text = json.dumps(batch)
    assert read_batch(text.encode()) == batch
    with pytest.raises(RequestError, match=r"not JSON.*char 7"):
        read_batch(text.replace("[[]", "?[]", 1).encode())


def test_indentation_does_not_count_against_an_action_of_a_dense_batch():
    batch = [{"v": [1] * (LIMITS.max_action_size // 3)}] * 3
    assert read_batch(json.dumps(batch, indent=2).encode()) == batch
