"""Downloading parts of a file."""

from email import message_from_bytes

import pytest

CONTENT = bytes(range(256)) * 2500


@pytest.fixture(scope="module")
def url(service):
    return service.http.post("/blobs", content=CONTENT).json()["contentUrl"]


@pytest.mark.parametrize(
    ("wanted", "start", "stop"),
    [
        ("5-", 5, 640_000),
        ("-7", 639_993, 640_000),
        ("-999999", 0, 640_000),
        ("639990-999999", 639_990, 640_000),
        ("10-300000,0-10,20-30", 0, 300_001),
    ],
)
def test_a_range_is_clipped_to_the_file_and_overlaps_are_merged(http, url, wanted, start, stop):
    part = http.get(url, headers={"range": f"bytes={wanted}"})
    assert (part.status_code, part.content) == (206, CONTENT[start:stop])
    assert part.headers["content-range"] == f"bytes {start}-{stop - 1}/640000"


def test_separate_ranges_come_as_the_parts_of_one_body(http, url):
    response = http.get(url, headers={"range": "bytes=-3,0-4"})
    head = f"Content-Type: {response.headers['content-type']}\r\n\r\n".encode()
    parts = message_from_bytes(head + response.content).get_payload()
    assert [(part["content-range"], part.get_payload(decode=True)) for part in parts] == [
        ("bytes 0-4/640000", CONTENT[:5]),
        ("bytes 639997-639999/640000", CONTENT[-3:]),
    ]


@pytest.mark.parametrize(
    ("wanted", "status"),
    [("bytes=9-3", 400), ("rows=0-1", 400), ("bytes=-", 400), ("bytes=-0", 416)],
)
def test_a_bad_range_is_a_problem_that_gives_the_size(http, url, wanted, status):
    response = http.get(url, headers={"range": wanted})
    assert (response.json()["status"], response.headers["content-range"]) == (
        status,
        "bytes */640000",
    )


def test_a_range_of_another_version_gets_the_whole_file(http, url):
    for etag, size in ((http.head(url).headers["etag"], 2), ('"other"', len(CONTENT))):
        assert len(http.get(url, headers={"range": "bytes=0-1", "if-range": etag}).content) == size
