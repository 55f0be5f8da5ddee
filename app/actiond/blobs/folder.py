"""Files in a local or shared folder. Each file is synced to disk before its id is given out."""

import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from actiond.blobs.store import MARKER, BlobStore, BlobsUnavailable, BlobWriter, object_key_of
from actiond.disk import is_shared, make_private, open_private, sync
from actiond.model.action.files import BLOB_ID
from actiond.model.errors import RequestError, SetupError
from actiond.model.limits import Limits

_FOLDERS = "[0-9a-f][0-9a-f]"


class _FileWriter(BlobWriter):
    def __init__(self, path: Path) -> None:
        super().__init__(path.name)
        self._path = path
        self._file = open(path, "xb", opener=open_private)  # noqa: SIM115

    def _append(self, chunk: bytes) -> None:
        self._file.write(chunk)

    def _make_durable(self) -> None:
        with self._file:
            self._file.flush()
            os.fsync(self._file.fileno())
        sync(self._path.parent)
        sync(self._path.parent.parent)

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)
        # Closing the raw file first drops the buffer, which a full disk would refuse again.
        self._file.raw.close()


class BlobFolder(BlobStore):
    def __init__(self, root: str | Path) -> None:
        self.root = Path(root)
        self.location = str(root)

    def prepare(self) -> None:
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The root may hold other things, so only the folders of files are made private.
            for folder in filter(is_shared, self.root.glob(_FOLDERS)):
                for path in folder.glob("*"):
                    make_private(path)
                make_private(folder)
        except OSError as error:
            raise SetupError(f"cannot make the blob folder {self.root}: {error.strerror}") from None

    def check_host(self) -> None:
        if not self.root.is_dir():
            raise BlobsUnavailable(
                "the service's blob folder does not exist on this host",
                f"mount {self.root} here, or start the broker with --blobs s3://bucket/prefix",
            )

    def check_room(self, limits: Limits, coming: int) -> None:
        self.check_host()
        check_free_space(shutil.disk_usage(self.root).free - coming, limits)

    def path(self, blob_id: str) -> Path:
        self.check_host()
        return self.root / object_key_of(blob_id)

    def _writer(self, blob_id: str) -> BlobWriter:
        path = self.path(blob_id)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        return _FileWriter(path)

    def _copy_to(self, blob_id: str, destination: Path) -> None:
        shutil.copyfile(self.path(blob_id), destination)

    def remove(self, blob_id: str) -> None:
        self.path(blob_id).unlink(missing_ok=True)

    def written_before(self, moment: float, prefix: str) -> Iterator[str]:
        for path in self.root.glob(f"{prefix or _FOLDERS}/*"):
            if BLOB_ID.fullmatch(path.name) and path.stat().st_mtime < moment:
                yield path.name

    def read_marker(self) -> bytes:
        return self._marker().read_bytes()

    def write_marker(self, content: bytes) -> None:
        partial = self._marker().with_suffix(f".{secrets.token_hex(8)}")
        try:
            with open(partial, "xb", opener=open_private) as file:
                file.write(content)
            sync(partial)
            partial.replace(self._marker())
        finally:
            partial.unlink(missing_ok=True)
        sync(self.root)

    def _marker(self) -> Path:
        self.check_host()
        return self.root / MARKER


def check_free_space(free: int, limits: Limits) -> None:
    """Refuse new work if free space is below the reserve that accepted work needs to finish."""
    if free < limits.min_free:
        kept = limits.describe("min_free")
        raise RequestError(
            503, f"the disk is nearly full: free space in bytes must stay above {kept}"
        )
