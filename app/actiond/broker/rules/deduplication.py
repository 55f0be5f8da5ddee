"""A submit adds nothing while an action with its `dedupKey` waits in the same queue."""

from actiond.broker.actions.batch import Batch, Entry
from actiond.broker.rules.base import Rule

# One that has expired, and is yet to be failed, would take the submit down with it.
_HOLDER = """queue = ? AND owner = ? AND dedup_key = ? AND (expires_at IS NULL OR expires_at > ?)
             ORDER BY seq"""


class Deduplication(Rule):
    """Only a submit looks at the key, so an action that comes back to wait is never dropped."""

    def check(self, batch: Batch) -> None:
        if batch.sender.retry_of:
            return
        first: dict[tuple[str, str], Entry] = {}
        for entry in batch.entries:
            queue, dispatch = entry.submission.queue, entry.submission.dispatch
            if dispatch and dispatch.dedup_key and entry.is_new:
                entry.same_as = first.get((queue, dispatch.dedup_key))
                if entry.same_as is None:
                    first[queue, dispatch.dedup_key] = entry
                    entry.record = self.store.actions.first(
                        _HOLDER, (queue, batch.sender.owner, dispatch.dedup_key, self.clock.now)
                    )
                entry.is_alias = not entry.is_new
