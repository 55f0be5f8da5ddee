"""Stored files, and how documents refer to them."""

import re

from msgspec import Struct

from actiond.model.jsontext import Document, unescaped

BLOB_PATH = "/blobs/"
BLOB_ID = re.compile(r"[0-9a-f]{32}")
_QUOTED_BLOB_URL = re.compile(rf'"{BLOB_PATH}({BLOB_ID.pattern})"')


class Blob(Struct, frozen=True):
    """`name` and `encoding_format` are `jsontext.escaped`."""

    id: str
    name: str
    encoding_format: str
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
    """The ids of the stored files whose URL is a string anywhere in the document."""
    return tuple(dict.fromkeys(_QUOTED_BLOB_URL.findall(json_text)))
