"""Where the bytes of files live. The broker's store holds their names and references."""

import structlog

from actiond.blobs.bucket import BlobBucket
from actiond.blobs.folder import BlobFolder
from actiond.blobs.store import BlobStore, BlobsUnavailable, BlobWriter

__all__ = [
    "BlobBucket",
    "BlobFolder",
    "BlobStore",
    "BlobWriter",
    "BlobsUnavailable",
    "join_blobs",
    "open_blobs",
]

log = structlog.get_logger()


def open_blobs(location: str) -> BlobFolder | BlobBucket:
    """The store at a folder's path or at `s3://bucket/prefix`. Nothing is touched yet."""
    return BlobBucket(location) if "://" in location else BlobFolder(location)


def join_blobs(location: str) -> BlobFolder | BlobBucket:
    """The store that a broker named. A host that cannot use it still runs actions without files."""
    blobs = open_blobs(location)
    try:
        blobs.check_host()
    except BlobsUnavailable as error:
        log.warning("files cannot be read or saved here", reason=str(error))
    return blobs
