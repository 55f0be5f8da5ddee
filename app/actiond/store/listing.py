"""Finds the newest actions that match, always along an index."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from actiond.model.jsontext import escaped
from actiond.model.lifecycle import STATUS, Phase
from actiond.model.record import Record
from actiond.store.database import Database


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
    terms, values = ["seq < ?"], list[object]([before])
    for column, value in (
        ("owner", selection.owner),
        ("seq", selection.action),
        ("agent", selection.agent),
        ("parent", selection.parent),
    ):
        if value is not None:
            terms.append(f"{column} = ?")
            values.append(value)
    if selection.owner:
        terms.append("owner <> ''")  # as its partial index is declared
    runs = [
        database.read(
            f"SELECT seq FROM actions WHERE {' AND '.join([*terms, term])} "
            "ORDER BY seq DESC LIMIT ?",
            (*values, *more_values, limit),
        )
        for term, more_values in _index_ranges(database, selection)
    ]
    return [seq for (seq,) in islice(heapq.merge(*runs, reverse=True), limit)]


def _index_ranges(database: Database, selection: Selection) -> Iterator[tuple[str, list[object]]]:
    """Conditions that share no action and together cover the selection's type and status."""
    phases: list[Phase] = [p for p, status in STATUS.items() if selection.status in (None, status)]
    used = database.read("SELECT queue, phase FROM counts WHERE actions > 0")
    named = next((queue for queue, _ in used if escaped(queue) == selection.type), "")
    # The `|| ''` keeps the planner off the index by phase, and on the narrower one.
    in_phases = f"phase || '' IN ({', '.join('?' * len(phases))})"
    if (selection.action, selection.agent, selection.parent) != (None, None, None):
        if selection.type is None:
            yield in_phases, [*phases]
        else:
            typed = "(queue || '' = ? OR type || '' = ?)"
            yield f"{in_phases} AND {typed}", [*phases, named, selection.type]
    elif selection == Selection():
        yield "1 = 1", []
    else:
        for queue, phase in used:
            if phase in phases and (selection.type is None or queue == named):
                yield "queue = ? AND phase = ?", [queue, phase]
        if selection.type is not None:
            yield f"type = ? AND queue <> ? AND {in_phases}", [selection.type, named, *phases]
