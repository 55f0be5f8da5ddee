"""Ties a folder or bucket of files to the one store that records them.

The sweep removes the files that the store does not record, so with any other store it would
remove them all. A marker beside the files therefore names their store by its id.

A backup or a copy of a store has the same id, but lacks the files that came after it. So the
marker also holds the store's latest event. A store that is behind the marker may start, but its
sweep spares every file that is already there.
"""

import math
import time
from itertools import islice

import msgspec
import structlog
from msgspec.structs import replace

from actiond.blobs import BlobStore
from actiond.blobs.store import MARKER
from actiond.model.errors import SetupError
from actiond.store.database import Database
from actiond.store.store import read_counters
from actiond.store.tables.files import FileTable
from actiond.store.tables.settings import SettingTable

STORE_ID = "store_id"
_SAMPLE = 10_000  # To adopt a folder, a store must know one of its first files.

log = structlog.get_logger()


class Marker(msgspec.Struct, frozen=True):
    store: str
    last_event: int = 0
    sweep_after: float = 0.0  # A file written before this time may belong to another store.


def claim_blobs(blobs: BlobStore, database: Database) -> Marker:
    """Check the marker and bring it up to date. Raise SetupError if the files are another's."""
    # The marker is read before the store, so that it is never ahead of the store that wrote it.
    found = _read(blobs)
    try:
        store_id = SettingTable(database).get(STORE_ID) or ""
        last_event = read_counters(database)[1]
        marker = found or _adopt(blobs, FileTable(database), store_id)
    finally:
        database.rollback()
    if marker.store != store_id:
        raise SetupError(
            f"the files in {blobs.location} belong to another store: start with the --store or "
            "--data that they were saved with, or give this service its own --blobs. If that "
            f"store is gone for good, remove them and {blobs.location}/{MARKER}"
        )
    if marker.last_event > last_event:
        log.warning(
            "a later copy of this store has used these files, so the sweep will spare them",
            blobs=blobs.location,
        )
        marker = replace(marker, sweep_after=time.time())
    marker = replace(marker, last_event=last_event)
    if marker != found:
        blobs.write_marker(msgspec.json.encode(marker))
    return marker


def _read(blobs: BlobStore) -> Marker | None:
    try:
        return msgspec.json.decode(blobs.read_marker(), type=Marker)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise SetupError(f"{blobs.location}/{MARKER} is damaged ({error}): remove it") from None


def _adopt(blobs: BlobStore, files: FileTable, store_id: str) -> Marker:
    present = list(islice(blobs.written_before(math.inf, ""), _SAMPLE))
    if not present:
        if not files.is_empty():
            log.warning("the files that this store records are missing", blobs=blobs.location)
        return Marker(store_id)
    if not any(files.get(blob_id, None) for blob_id in present):
        raise SetupError(
            f"this store knows none of the files in {blobs.location}: start with the --store or "
            "--data that they were saved with, or give this service its own --blobs. If nothing "
            "needs them, remove them"
        )
    return Marker(store_id, sweep_after=time.time())
