"""A submit adds nothing while an action with its `dedupKey` waits in the same queue."""

from functools import partial

from actiond.broker.actions.batch import Batch
from actiond.broker.rules.base import Rule


class Deduplication(Rule):
    """Only a submit checks the key, so a retry or a redelivery is never dropped."""

    reads_dispatch = True

    def check(self, batch: Batch) -> None:
        if not batch.sender.retry_of:
            holder_of = partial(self.store.actions.holder_of_dedup_key, now=self.clock.now)
            batch.match_dedup_keys(holder_of, debounced=False)
