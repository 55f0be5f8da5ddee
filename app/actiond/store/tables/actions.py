"""Actions: their records, documents and names."""

from collections.abc import Sequence

import msgspec

from actiond.model.action.ids import iri_for
from actiond.model.action.lifecycle import HELD, Phase
from actiond.model.action.record import Record
from actiond.store.database import Database

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Record).decode

_INSERT = """
INSERT INTO actions (
    id, owner, queue, type, agent, parent,
    phase, priority, ready_at, expires_at, dedup_key, limit_key, ended_at, record, seq
) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
_INSERT_BODY = "INSERT INTO documents (action, body) VALUES (?, ?)"
_UPDATE = """
UPDATE actions SET
    phase = ?, priority = ?, ready_at = ?, expires_at = ?, dedup_key = ?, limit_key = ?,
    ended_at = ?, record = ?
WHERE seq = ?"""
# For an action with no dispatch and no key. Each column left out spares a look at its indexes.
_UPDATE_PLAIN = "UPDATE actions SET phase = ?, ready_at = ?, ended_at = ?, record = ? WHERE seq = ?"

_MOST_NEWCOMERS = 128
_LARGEST_NEWCOMER = 16 * 1024


class ActionTable:
    """Gives out one object for each action, and writes it once however often it changes.

    Records stay in memory for one transaction, or for as long as a worker holds them. So do a few
    new ones while they are ready: when workers keep up, no claim then has to read.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._records: dict[int, Record] = {}
        self._bodies: dict[int, str] = {}
        self._touched: set[int] = set()
        self._added: dict[int, Record] = {}
        self._changed: dict[int, Record] = {}
        self._newcomers: dict[int, Record] = {}

    def add(self, record: Record, body: str) -> None:
        self._added[record.seq] = self._records[record.seq] = self._newcomers[record.seq] = record
        self._bodies[record.seq] = body
        self._touched.add(record.seq)
        if record.iri != iri_for(record.id):
            self.add_name(record.iri, record, record.digest)

    def save(self, record: Record) -> None:
        self._changed[record.seq] = record

    def add_name(self, iri: str, record: Record, digest: str) -> None:
        self._database.write(
            "INSERT INTO names VALUES (?, ?, ?, ?)", (iri, record.owner, record.seq, digest)
        )

    def flush(self) -> None:
        added, changed, write = self._added, self._changed, self._database.write_many
        if added:
            write(_INSERT, [_fixed(r) + _changing(r) for r in added.values()])
            write(_INSERT_BODY, [(seq, self._bodies[seq]) for seq in added])
        if changed:
            self._update([record for seq, record in changed.items() if seq not in added])
            self._touched.update(changed)
        added.clear()
        changed.clear()

    def _update(self, records: list[Record]) -> None:
        whole, plain = [], []
        for r in records:
            if r.dispatch or r.key is not None:
                whole.append(_changing(r))
            else:
                plain.append((r.phase, r.ready_at, r.ended_at, _encode(r).decode(), r.seq))
        if whole:
            self._database.write_many(_UPDATE, whole)
        if plain:
            self._database.write_many(_UPDATE_PLAIN, plain)

    def remove(self, seqs: list[int]) -> None:
        self.flush()
        rows = [(seq,) for seq in seqs]
        self._database.write_many("DELETE FROM actions WHERE seq = ?", rows)
        self._database.write_many("DELETE FROM documents WHERE action = ?", rows)
        self._database.write_many("DELETE FROM names WHERE action = ?", rows)
        self._database.write_many("DELETE FROM dependencies WHERE action = ?", rows)
        self._database.write_many("DELETE FROM dependencies WHERE needs = ?", rows)
        for seq in seqs:
            self._touched.discard(seq)
            self._records.pop(seq, None)
            self._newcomers.pop(seq, None)
            self._bodies.pop(seq, None)

    def release(self) -> None:
        """Forget what the transaction read."""
        newcomers = self._newcomers
        if len(newcomers) > _MOST_NEWCOMERS:
            self._touched.update(newcomers)
            newcomers.clear()
        for seq in self._touched:
            phase = self._records[seq].phase
            if seq in newcomers:
                if phase == "ready" and len(self._bodies[seq]) <= _LARGEST_NEWCOMER:
                    continue
                del newcomers[seq]
            if phase not in HELD:
                del self._records[seq]
                self._bodies.pop(seq, None)
        self._touched.clear()

    def select(self, condition: str, values: Sequence[object] = ()) -> list[Record]:
        self.flush()
        rows = self._database.read(f"SELECT seq, record FROM actions WHERE {condition}", values)
        return [self._record(seq, text) for seq, text in rows]

    def first(self, condition: str, values: Sequence[object] = ()) -> Record | None:
        return next(iter(self.select(f"{condition} LIMIT 1", values)), None)

    def _record(self, seq: int, text: str) -> Record:
        self._touched.add(seq)
        record = self._records.get(seq)
        if record is None:
            record = self._records[seq] = _decode(text)
        return record

    def by_seq(self, seq: int) -> Record | None:
        return self._records.get(seq) or self.first("seq = ?", (seq,))

    def by_id(self, action_id: str) -> Record | None:
        return self.first("id = ?", (action_id,))

    def named(self, iri: str) -> list[tuple[Record, str]]:
        """Each owner's action of this @id, with the digest of what was sent under it."""
        self.flush()
        rows = self._database.read(
            """SELECT seq, record, names.digest FROM names JOIN actions ON seq = names.action
               WHERE iri = ?
               UNION ALL SELECT seq, record, NULL FROM actions WHERE id = ?""",
            (iri, iri.removeprefix(iri_for(""))),
        )
        found = [(self._record(seq, text), digest) for seq, text, digest in rows]
        return [(r, digest or r.digest) for r, digest in found if digest or r.iri == iri]

    def in_phase(self, queue: str, phase: Phase) -> list[Record]:
        return self.select("queue = ? AND phase = ? ORDER BY seq", (queue, phase))

    def oldest(self, queue: str, phase: Phase) -> Record | None:
        return self.first("queue = ? AND phase = ? ORDER BY seq", (queue, phase))

    def limit_keys(self, queue: str) -> list[tuple[str, str]]:
        """Each owner and key that has an unfinished action."""
        self.flush()
        return self._database.read(
            """SELECT DISTINCT owner, limit_key FROM actions
               WHERE queue = ? AND limit_key IS NOT NULL""",
            (queue,),
        )

    def slots_taken(self, queue: str, owner: str, key: str) -> int:
        self.flush()
        [(count,)] = self._database.read(
            """SELECT count(*) FROM actions WHERE queue = ? AND owner = ? AND limit_key = ?
               AND phase IN ('ready', 'assigned', 'active')""",
            (queue, owner, key),
        )
        return int(count)

    def next_ready(self, queue: str, limit: int, ready: int) -> list[Record]:
        """`ready` is how many the queue has."""
        if ready <= len(self._newcomers):
            # Those that came in this turn are then written once, already assigned.
            new = [r for r in self._newcomers.values() if r.phase == "ready" and r.queue == queue]
            if len(new) == ready:
                return sorted(new, key=lambda record: -record.priority)[:limit]
        self.flush()
        rows = self._database.read(
            """SELECT seq, record, body FROM actions JOIN documents ON action = seq
               WHERE queue = ? AND phase = 'ready' ORDER BY priority DESC, seq LIMIT ?""",
            (queue, limit),
        )
        for seq, _, body in rows:
            self._bodies[seq] = body
        return [self._record(seq, text) for seq, text, _ in rows]

    def body(self, record: Record) -> str:
        """The action as it was admitted."""
        if record.seq not in self._bodies:
            self._bodies[record.seq] = self._document(record, "body")
        return self._bodies[record.seq]

    def state(self, record: Record) -> str | None:
        return self._document(record, "state") if record.has_state else None

    def next_ids(self, record: Record) -> str | None:
        return self._document(record, "next") if record.has_next else None

    def secrets(self, record: Record) -> str | None:
        return self._document(record, "secrets") if record.has_secrets else None

    def set_secrets(self, record: Record, secrets: str) -> None:
        record.has_secrets = True
        self._set_document(record, "secrets", secrets)

    def set_state(self, record: Record, state: str) -> None:
        record.has_state = True
        self._set_document(record, "state", state)

    def set_next_ids(self, record: Record, next_ids: str) -> None:
        record.has_next = True
        self._set_document(record, "next", next_ids)

    def _document(self, record: Record, column: str) -> str:
        sql = f"SELECT {column} FROM documents WHERE action = ?"
        return str(self._database.read(sql, (record.seq,))[0][0])

    def _set_document(self, record: Record, column: str, text: str) -> None:
        self.flush()
        self.save(record)
        sql = f"UPDATE documents SET {column} = ? WHERE action = ?"
        self._database.write(sql, (text, record.seq))


def _fixed(record: Record) -> tuple[object, ...]:
    return record.id, record.owner, record.queue, record.type, record.agent, record.parent


def _changing(record: Record) -> tuple[object, ...]:
    return (
        record.phase,
        record.priority,
        record.ready_at,
        record.expires_at,
        record.dedup_key,
        record.key if record.ended_at is None else None,
        record.ended_at,
        _encode(record).decode(),
        record.seq,
    )
