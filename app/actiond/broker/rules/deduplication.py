"""A submit adds nothing while an action with its `dedupKey` waits in the same queue."""

from actiond.broker.actions.batch import Batch, Entry
from actiond.broker.rules.base import Rule


class Deduplication(Rule):
    """Only a submit checks the key, so a retry or a redelivery is never dropped."""

    reads_dispatch = True

    def check(self, batch: Batch) -> None:
        if batch.sender.retry_of:
            return
        first: dict[tuple[str, str], Entry] = {}
        for entry in batch.entries:
            queue, dispatch = entry.submission.queue, entry.submission.dispatch
            if dispatch and dispatch.dedup_key and dispatch.debounce is None and entry.is_new:
                entry.same_as = first.get((queue, dispatch.dedup_key))
                if entry.same_as is None:
                    first[queue, dispatch.dedup_key] = entry
                    entry.record = self.store.actions.holder_of_dedup_key(
                        queue, batch.sender.owner, dispatch.dedup_key, self.clock.now
                    )
                entry.is_alias = not entry.is_new
