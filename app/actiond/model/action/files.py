"""Stored files, and how documents refer to them."""

import base64
import re
from contextvars import ContextVar
from urllib.parse import unquote

from msgspec import Struct

from actiond.model.hosts import host_fault
from actiond.model.json.codec import Document, Escaped, unescaped
from actiond.model.text import quoted

BLOB_PATH = "/blobs/"
BLOB_ID = re.compile(r"[0-9a-f]{32}")
_QUOTED_BLOB_URL = re.compile(rf'"{BLOB_PATH}({BLOB_ID.pattern})"')
_HOW_TO_SEND = f"upload the file and give its {BLOB_PATH}<id>, or give a data: URL"

# Admission sets this during validation, because a JSON Schema format check gets only the value.
fetchable_hosts: ContextVar[tuple[str, ...]] = ContextVar("fetchable_hosts", default=())

FILE_MARK = "x-actiond-file"
CONTENT_URL_FORMAT = "content-url"
FILE_SCHEMA: Document = {
    "title": "MediaObject",
    "description": "A file: an upload, a data: URL, or a URL on an allowed host.",
    "type": "object",
    FILE_MARK: True,
    "properties": {
        "contentUrl": {"type": "string", "format": CONTENT_URL_FORMAT},
        "name": {"type": "string"},
        "encodingFormat": {"type": "string"},
    },
    "required": ["contentUrl"],
}


class Blob(Struct, frozen=True):
    id: str
    name: Escaped
    encoding_format: Escaped
    size: int
    sha256: str

    def media_object(self) -> Document:
        return {
            "@type": "MediaObject",
            "contentUrl": BLOB_PATH + self.id,
            "name": unescaped(self.name),
            "encodingFormat": unescaped(self.encoding_format),
            "contentSize": self.size,
            "sha256": self.sha256,
        }


def blobs_named_in(json_text: str) -> tuple[str, ...]:
    """Return the ids of the stored files whose URL is a string anywhere in the document."""
    if BLOB_PATH not in json_text:  # This test is far quicker than the pattern.
        return ()
    return tuple(dict.fromkeys(_QUOTED_BLOB_URL.findall(json_text)))


def content_url_fault(url: str) -> str | None:
    """Return why a worker could not, or must not, read the file at `url`; otherwise None."""
    if url.startswith(BLOB_PATH) and BLOB_ID.fullmatch(url, len(BLOB_PATH)):
        return None
    scheme = url[:6].partition(":")[0].lower()
    if scheme == "data":
        return _data_url_fault(url)
    if scheme in ("http", "https"):
        return _remote_url_fault(url)
    return f"{quoted(url)} is no stored file, and local paths are never read; {_HOW_TO_SEND}"


def _remote_url_fault(url: str) -> str | None:
    fault = host_fault(url, fetchable_hosts.get())
    return fault and f"the file is not fetched, as {fault}; or {_HOW_TO_SEND}"


def _data_url_fault(url: str) -> str | None:
    header, comma, content = url.partition(",")
    if not comma:
        return "a data: URL needs a comma before its content, as in data:text/plain,hello"
    if header.lower().endswith(";base64"):
        try:
            base64.b64decode("".join(unquote(content).split()), validate=True)
        except ValueError as error:
            return f"the content of the data: URL is not base64 ({error})"
    return None
