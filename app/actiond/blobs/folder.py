"""Files in a local or shared folder, each synced before anyone hears of it."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from actiond.model.files import BLOB_ID, Blob
from actiond.model.jsontext import escaped
from actiond.model.limits import Limits
from actiond.model.problems import Refused


class BlobWriter:
    """One file on its way in. End it with `finish` or `discard`."""

    def __init__(self, blob_id: str, path: Path) -> None:
        self._id = blob_id
        self._path = path
        self._file = path.open("xb")
        self._hash = hashlib.sha256()
        self.size = 0

    def write(self, chunk: bytes) -> None:
        self._file.write(chunk)
        self._hash.update(chunk)
        self.size += len(chunk)

    def finish(self, name: str, encoding_format: str) -> Blob:
        with self._file:
            self._file.flush()
            os.fsync(self._file.fileno())
        _sync_folder(self._path.parent)
        _sync_folder(self._path.parent.parent)
        digest = self._hash.hexdigest()
        return Blob(self._id, escaped(name), escaped(encoding_format), self.size, digest)

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)
        # Closing the raw file first drops the buffer, which a full disk would refuse again.
        self._file.raw.close()


class BlobFolder:
    def __init__(self, root: str | Path) -> None:
        self.root = Path(root)

    def path(self, blob_id: str) -> Path:
        if not BLOB_ID.fullmatch(blob_id):
            raise FileNotFoundError(f"{blob_id!r} is not the id of a stored file")
        return self.root / blob_id[:2] / blob_id

    def create(self) -> BlobWriter:
        blob_id = secrets.token_hex(16)
        path = self.path(blob_id)
        path.parent.mkdir(exist_ok=True)
        return BlobWriter(blob_id, path)

    def add(self, source: Path, name: str, encoding_format: str) -> Blob:
        with source.open("rb") as file:
            writer = self.create()
            try:
                while chunk := file.read(1024 * 1024):
                    writer.write(chunk)
                return writer.finish(name, encoding_format)
            except BaseException:
                writer.discard()
                raise

    def copy_to(self, blob_id: str, destination: Path) -> None:
        """A copy and not a link, so that a handler cannot change the stored file."""
        shutil.copyfile(self.path(blob_id), destination)

    def remove(self, blob_id: str) -> None:
        self.path(blob_id).unlink(missing_ok=True)

    def written_before(self, moment: float, prefix: str) -> Iterator[str]:
        """The ids, among those with this two-digit prefix, of files last written before then."""
        for path in (self.root / prefix).glob("*"):
            if BLOB_ID.fullmatch(path.name) and path.stat().st_mtime < moment:
                yield path.name


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def check_free_space(folder: Path, limits: Limits, coming: int = 0) -> None:
    """Refuse new work that would eat into the space kept for finishing what is accepted."""
    if shutil.disk_usage(folder).free - coming < limits.min_free:
        kept = limits.describe("min_free")
        raise Refused(503, f"the disk is nearly full: free space in bytes must stay above {kept}")
