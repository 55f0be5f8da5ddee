"""Finds the newest actions that match, always along an index."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from actiond.model.built_in import CALLBACK_QUEUE
from actiond.model.jsontext import escaped
from actiond.model.lifecycle import STATUS
from actiond.model.record import Record
from actiond.store.database import Database, Row


@dataclass(frozen=True)
class Selection:
    """None matches anything."""

    owner: str | None = None
    action: int | None = None
    type: str | None = None
    agent: str | None = None
    parent: str | None = None
    status: str | None = None

    def matches(self, record: Record) -> bool:
        return (
            self.owner in (None, record.owner)
            and self.action in (None, record.seq)
            and (self.type is None or self.type in (record.type, escaped(record.queue)))
            and self.agent in (None, record.agent)
            and self.parent in (None, record.parent)
            and self.status in (None, STATUS[record.phase])
        )


def newest(database: Database, selection: Selection, before: int, limit: int) -> list[int]:
    """The `seq` of matching actions below `before`, highest first."""
    runs = []
    for queue, phase, other_type in _index_ranges(database, selection):
        narrowest_first = {
            "seq": selection.action,
            "type": other_type,
            "parent": selection.parent,
            "agent": selection.agent,
            "owner": selection.owner,
        }
        given = {column: value for column, value in narrowest_first.items() if value is not None}
        # The `|| ''` keeps the planner off the index of each wider column.
        equal = {f"{c} || ''" if i else c: value for i, (c, value) in enumerate(given.items())}
        if queue is not None:
            equal |= {"queue": queue, "phase": phase}
        terms = [*(f"{column} = ?" for column in equal), "seq < ?"]
        if queue is None:
            terms.append(f"queue <> '{CALLBACK_QUEUE}'")
        if equal.get("owner"):
            terms.append("owner <> ''")  # as its partial index is declared
        sql = f"SELECT seq FROM actions WHERE {' AND '.join(terms)} ORDER BY seq DESC LIMIT ?"
        runs.append(database.read(sql, (*equal.values(), before, limit)))
    return [seq for (seq,) in islice(heapq.merge(*runs, reverse=True), limit)]


def _index_ranges(database: Database, selection: Selection) -> Iterator[Row]:
    """Each queue and phase to look in, with the type to look for if it is not the queue's."""
    if selection == Selection():
        yield None, None, None
        return
    for queue, phase in database.read("SELECT queue, phase FROM counts WHERE actions > 0"):
        if queue != CALLBACK_QUEUE and selection.status in (None, STATUS[phase]):
            yield queue, phase, None if selection.type == escaped(queue) else selection.type
