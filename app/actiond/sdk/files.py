"""Files as handlers see them, and their transfer between the blob store and a scratch folder."""

import copy
import mimetypes
import re
import tempfile
import threading
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NotRequired, cast
from urllib.parse import unquote, urlsplit

from pydantic_core import CoreSchema, core_schema
from typing_extensions import TypedDict

from actiond.model.action.files import BLOB_PATH, FILE_SCHEMA
from actiond.model.errors import RequestError
from actiond.model.hosts import host_and_port
from actiond.model.json.codec import Document
from actiond.sdk.errors import InvalidInput
from actiond.sdk.running.cancellation import Cancellation
from actiond.sdk.running.runtime import Reporter, Runtime

_UNKNOWN_FORMAT = "application/octet-stream"

MediaObject = TypedDict(
    "MediaObject",
    {
        "@type": str,
        "contentUrl": str,
        "name": NotRequired[str],
        "encodingFormat": NotRequired[str],
        "contentSize": NotRequired[int],
        "sha256": NotRequired[str],
    },
)


@dataclass(frozen=True, init=False)
class File:
    """A MediaObject's content. `path` is the attempt's own copy, and `name` has no folders.

    `File(path)` passes a local file as an input, and takes the name and format from its path.
    """

    path: Path
    name: str
    encoding_format: str
    media: Document = field(repr=False, compare=False)

    def __init__(
        self,
        path: Path | str,
        name: str | None = None,
        encoding_format: str | None = None,
        media: Document | None = None,
    ) -> None:
        name = name or Path(path).name
        vars(self).update(
            path=Path(path),
            name=name,
            encoding_format=encoding_format or _format_of(name),
            media=media or {},
        )

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> CoreSchema:
        def fetch(media: Any, info: core_schema.ValidationInfo) -> File:
            try:
                return cast(AttemptFiles, info.context).fetch(media)
            except InvalidInput as error:
                raise ValueError(str(error)) from None

        return core_schema.with_info_plain_validator_function(fetch)

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: object) -> Document:
        return copy.deepcopy(FILE_SCHEMA)


class AttemptFiles:
    def __init__(self, runtime: Runtime, reporter: Reporter, cancellation: Cancellation) -> None:
        self._cancellation = cancellation
        self._runtime = runtime
        self._reporter = reporter
        self._lock = threading.Lock()
        self.folder: Path | None = None

    @property
    def scratch(self) -> Path:
        with self._lock:
            if self.folder is None:
                self._runtime.scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.folder = Path(tempfile.mkdtemp(prefix="", dir=self._runtime.scratch))
            return self.folder

    def fetch(self, media: Mapping[str, Any] | str) -> File:
        given = dict(media) if isinstance(media, Mapping) else {"contentUrl": media}
        url = _text(given, "contentUrl")
        if not url:
            raise InvalidInput("a file must be a MediaObject with a contentUrl")
        name = _without_folders(_text(given, "name") or _name_in(url) or "")
        path = Path(tempfile.mkdtemp(prefix="input-", dir=self.scratch), _safe_name(name))
        stated_format = self._download(url, path)
        encoding_format = _text(given, "encodingFormat") or stated_format or _format_of(name)
        return File(path, name, encoding_format, given)

    def save(self, path: Path, properties: Mapping[str, Any]) -> MediaObject:
        name = _text(properties, "name") or path.name
        encoding_format = _text(properties, "encodingFormat") or _format_of(path.name)
        blob = self._runtime.blobs.add(path, name, encoding_format, self._cancellation.sleep)
        self._reporter.saved(blob)
        return cast(MediaObject, {**blob.media_object(), **properties})

    def _download(self, url: str, path: Path) -> str | None:
        """Copy the URL's content to `path`, and return its media type if the source states one."""
        if url.startswith(BLOB_PATH):
            try:
                blob_id = url.removeprefix(BLOB_PATH)
                self._runtime.blobs.copy_to(blob_id, path, self._cancellation.sleep)
            except FileNotFoundError:
                raise InvalidInput(f"there is no stored file at {url[:100]}") from None
            return None
        if _is_remote(url):
            return self._download_remote(url, path)
        if url[:5].lower() != "data:":
            raise InvalidInput(
                f"cannot fetch {url[:100]!r}: upload the file, or send it as a data: URL"
            )
        try:
            request = urllib.request.Request(url)
            with urllib.request.DataHandler().data_open(request) as content:
                path.write_bytes(content.read())
                return str(content.headers.get_content_type())
        except ValueError as error:
            raise InvalidInput(f"the data: URL is malformed: {error}") from None

    def _download_remote(self, url: str, path: Path) -> str | None:
        if not host_and_port(url):
            raise InvalidInput("cannot fetch the file: its URL has no valid host")
        runtime = self._runtime
        future = runtime.loop.submit(runtime.download(url, path, runtime.limits))
        try:
            self._cancellation.wait_for(future)
            return future.result()
        except BaseException as error:
            future.cancel()
            path.unlink(missing_ok=True)
            if isinstance(error, RequestError):
                raise InvalidInput(f"cannot fetch the file: {error.detail}") from None
            raise


def _is_remote(url: str) -> bool:
    return url[:6].lower().startswith(("http:", "https:"))


def _name_in(url: str) -> str | None:
    is_named = _is_remote(url) and host_and_port(url)
    return unquote(urlsplit(url).path.rpartition("/")[2]) if is_named else None


def _format_of(name: str) -> str:
    encoding_format, compression = mimetypes.guess_type(_safe_name(name))
    return encoding_format if encoding_format and not compression else _UNKNOWN_FORMAT


def _text(properties: Mapping[str, Any], name: str) -> str | None:
    value = properties.get(name)
    return value if isinstance(value, str) else None


def _without_folders(name: str) -> str:
    """Return the last path segment, so that `folder / file.name` stays inside the folder."""
    last = re.split(r"[/\\]", name)[-1]
    return "file" if last in ("", ".", "..") else last


def _safe_name(name: str) -> str:
    """Return a short file name that no shell or program can mistake for an option or syntax."""
    return re.sub(r"[^\w.-]", "_", _without_folders(name)[-60:]).lstrip(".-") or "file"
