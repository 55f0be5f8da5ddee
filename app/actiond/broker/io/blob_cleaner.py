"""The thread that deletes files, since deleting a large one would stall the broker's loop."""

import itertools
import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue

import structlog

from actiond.blobs import BlobStore
from actiond.broker.io.blob_marker import claim_blobs
from actiond.model.errors import SetupError
from actiond.store.database import Database, StoreUnavailable
from actiond.store.tables.files import FileTable

_SWEEP_SECONDS = 30.0
# A crash can leave a file that the store does not record. At this age it is no upload in progress.
_ORPHAN_SECONDS = 86400.0

log = structlog.get_logger()


class BlobCleaner:
    def __init__(self, blobs: BlobStore, database: Database) -> None:
        self._blobs = blobs
        self._database = database
        self.may_sweep = False  # The store may have no tables until this broker has led it.
        self._to_remove: SimpleQueue[list[str] | None] = SimpleQueue()
        self._prefixes = itertools.cycle(f"{number:02x}" for number in range(256))
        self._thread = threading.Thread(target=self._run, name="blob-cleaner", daemon=True)
        self._thread.start()

    def remove(self, blob_ids: list[str]) -> None:
        if blob_ids:
            self._to_remove.put(blob_ids)

    def _run(self) -> None:
        sweep_at = time.monotonic() + _SWEEP_SECONDS
        while True:
            try:
                if (wait := sweep_at - time.monotonic()) <= 0:
                    sweep_at = time.monotonic() + _SWEEP_SECONDS
                    if self.may_sweep:
                        self.sweep(next(self._prefixes))
                elif (blob_ids := self._to_remove.get(timeout=wait)) is None:
                    return
                else:
                    for blob_id in blob_ids:
                        self._blobs.remove(blob_id)
            except Empty:
                continue
            except SetupError as error:
                log.error("the sweep has stopped", reason=str(error))
            except (OSError, StoreUnavailable) as error:
                log.warning("could not remove a file; a later sweep will", reason=str(error))

    def sweep(self, prefix: str) -> None:
        marker = claim_blobs(self._blobs, self._database)
        old = set(self._blobs.written_before(time.time() - _ORPHAN_SECONDS, prefix))
        if old and marker.sweep_after:
            old.difference_update(self._blobs.written_before(marker.sweep_after, prefix))
        for blob_id in old:
            try:
                is_known = FileTable(self._database).get(blob_id, None)
            finally:
                self._database.rollback()
            if not is_known:
                self._blobs.remove(blob_id)
                log.info("removed a file that the store does not record", file=blob_id)

    def close(self) -> None:
        self._to_remove.put(None)
        self._thread.join()
        if self.may_sweep:
            with suppress(OSError, StoreUnavailable, SetupError):
                claim_blobs(self._blobs, self._database)  # This updates the marker's last event.
        self._database.close()
