"""Gives a worker the actions that its attempt waited for, a page at a time."""

from msgspec.structs import replace

from actiond.broker.actions.events import EventLog
from actiond.model.action.record import Record
from actiond.model.action.rendering import without_stack
from actiond.model.json.codec import dumps, loads
from actiond.model.limits import MIB
from actiond.store.store import Store

PAGE_BYTES = MIB // 4
MAX_UNPAGED_BYTES = 32 * MIB  # A worker that reads no pages gets all of them at once.
_ROWS_AT_A_TIME = 500


def waited_for(
    store: Store, events: EventLog, record: Record, start: int, max_bytes: int = PAGE_BYTES
) -> tuple[str, ...]:
    """Return them from position `start`, through the first that passes `max_bytes`."""
    page: list[str] = []
    while seqs := store.dependencies.needs_of(record.seq, start + len(page), _ROWS_AT_A_TIME):
        for need in map(store.actions.by_seq, seqs):
            assert need, "an action is kept while an unfinished one needs it"
            error = need.error and dumps(without_stack(loads(need.error)))
            page.append(events.render(replace(need, error=error)))
            if (max_bytes := max_bytes - len(page[-1])) <= 0:
                return tuple(page)
    return tuple(page)
