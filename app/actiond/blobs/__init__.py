"""Stores the content of files. The broker's store holds their names and references."""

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
    "open_blobs",
    "open_broker_blobs",
]

log = structlog.get_logger()


def open_blobs(location: str) -> BlobFolder | BlobBucket:
    """Return the blob store at a folder's path or `s3://bucket/prefix`, without accessing it."""
    return BlobBucket(location) if "://" in location else BlobFolder(location)


def open_broker_blobs(location: str) -> BlobFolder | BlobBucket:
    """Open the broker's blob store. If this host cannot, warn: actions without files still run."""
    blobs = open_blobs(location)
    try:
        blobs.check_host()
    except BlobsUnavailable as error:
        log.warning("files cannot be read or saved here", reason=str(error))
    return blobs
