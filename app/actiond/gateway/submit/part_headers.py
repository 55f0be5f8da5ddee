"""Parses the headers of a multipart body's part, allowing for how different clients write them."""

import re
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from python_multipart.multipart import parse_options_header

from actiond.gateway.submit.body import utf8_text
from actiond.model.errors import RequestError

_TEXT = re.compile(rb"$|text/plain|application/(ld\+)?json", re.IGNORECASE)
_WIDE_TEXT = re.compile(rb'charset="?(utf-(16|32))', re.IGNORECASE)
_ESCAPE = re.compile(rb"%(22|0D|0A)")  # Browsers and curl escape only these in a name.
# .NET sends a non-ASCII name as `filename*`, which python-multipart ignores.
_EXTENDED_FILE_NAME = re.compile(rb";\s*filename\*=utf-8'[^']*'([^;\s]+)", re.IGNORECASE)


class Part(NamedTuple):
    name: str
    file_name: str | None  # None for text, and empty for a file that has no name
    content_type: bytes


def parse_part(headers: dict[bytes, bytes], number: int) -> Part:
    disposition = headers.get(b"content-disposition", b"")
    _, options = parse_options_header(disposition)
    if not options.get(b"name"):
        raise RequestError(400, f"part {number} has no name in its Content-Disposition")
    name = utf8_text(_unescaped(options[b"name"]), f"the name of part {number}")
    coding = headers.get(b"content-transfer-encoding", b"").strip().lower()
    if coding in (b"base64", b"quoted-printable"):
        detail = f"the part {name!r} has Content-Transfer-Encoding: {coding.decode()}"
        raise RequestError(415, f"{detail}; send its bytes as they are")

    content_type = headers.get(b"content-type", b"")
    if name == "action":
        return Part(name, None, content_type)
    if extended := _EXTENDED_FILE_NAME.search(disposition):
        file_name = unquote_to_bytes(extended[1])
    elif b"filename" in options or not _TEXT.match(content_type):
        file_name = _unescaped(options.get(b"filename", b""))
    elif wide := _WIDE_TEXT.search(content_type):
        raise RequestError(415, f"the part {name!r} is {wide[1].decode()} text; send it as UTF-8")
    else:
        return Part(name, None, content_type)
    return Part(name, file_name.decode(errors="replace"), content_type)


def _unescaped(name: bytes) -> bytes:
    return _ESCAPE.sub(lambda escape: unquote_to_bytes(escape[0]), name)
