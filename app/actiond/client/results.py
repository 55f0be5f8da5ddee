"""The plan that rebuilds a result as its handler's return annotation says."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from actiond.client.effects import Plan, UseDisk
from actiond.client.endpoint import Endpoint
from actiond.client.transfers import Location, download
from actiond.model.errors import Invalid
from actiond.model.json.codec import dumps
from actiond.sdk.encoding.typed_results import reader_of
from actiond.sdk.files import File


def rebuild(endpoint: Endpoint, result: Any, returns: Any, folder: Location | None) -> Plan[Any]:
    """Download each `Path` and `File` of the result into the folder, or a new temporary one.

    pydantic cannot wait for a download. So one reading finds the files, and the next uses them.
    """
    reader, text, files = reader_of(returns), dumps(result), _Downloads()
    while True:
        try:
            value = reader.read(text, files)
            if not files.missing:
                return value
        except Exception as error:
            if not files.missing:  # Otherwise a validator may only have missed its file.
                if isinstance(error, Invalid):
                    raise ValueError(
                        f"the result does not fit the handler's return annotation: {error.detail}"
                    ) from None
                raise
        yield UseDisk()
        folder = tempfile.mkdtemp(prefix="actiond-") if folder is None else folder
        while files.missing:
            url, media = files.missing.popitem()
            files.paths[url] = yield from download(endpoint, media, f"{Path(folder)}/")


class _Downloads:
    """Gives the files that have been downloaded, and notes those that have not."""

    def __init__(self) -> None:
        self.paths: dict[str, Path] = {}
        self.missing: dict[str, Mapping[str, Any]] = {}

    def fetch(self, media: Any, /) -> File:
        if not (isinstance(media, dict) and isinstance(url := media.get("contentUrl"), str)):
            raise ValueError("a file must be a MediaObject with a contentUrl")
        if url not in self.paths:
            self.missing[url] = media
        path = self.paths.get(url, Path())
        return File(path, path.name, media.get("encodingFormat"), media)
