"""The named calls of workflows, and the answers that came before their questions."""

from collections.abc import Iterator

import msgspec

from actiond.model.action.step import Answer, Step
from actiond.model.json.codec import Escaped
from actiond.store.database import Database

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Step).decode

_ROWS_AT_A_TIME = 32  # A row may hold a large result.


class StepTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, step: Step, result: str | None = None) -> None:
        row = (step.seq, step.action, step.name, step.open_kind, _encode(step).decode(), result)
        self._database.write("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)", row)

    def save(self, step: Step) -> None:
        sql = "UPDATE steps SET open_kind = ?, record = ? WHERE seq = ?"
        self._database.write(sql, (step.open_kind, _encode(step).decode(), step.seq))

    def set_result(self, step: Step, result: str | None) -> None:
        self._database.write("UPDATE steps SET result = ? WHERE seq = ?", (result, step.seq))

    def _select(self, condition: str, *values: object) -> list[Step]:
        rows = self._database.read(f"SELECT record FROM steps WHERE {condition}", values)
        return [_decode(text) for (text,) in rows]

    def by_seq(self, seq: int) -> Step | None:
        return next(iter(self._select("seq = ?", seq)), None)

    def named(self, action: int, name: Escaped) -> Step | None:
        return next(iter(self._select("action = ? AND name = ?", action, name)), None)

    def open_of(self, action: int) -> list[Step]:
        return self._select("action = ? AND open_kind IS NOT NULL ORDER BY seq", action)

    def all_open(self, after_seq: int, limit: int) -> list[Step]:
        return self._select(
            "open_kind IS NOT NULL AND seq > ? ORDER BY seq LIMIT ?", after_seq, limit
        )

    def result(self, step: Step) -> str | None:
        [(result,)] = self._database.read("SELECT result FROM steps WHERE seq = ?", (step.seq,))
        return None if result is None else str(result)

    def with_results(self, action: int, after_seq: int = 0) -> Iterator[tuple[Step, str | None]]:
        sql = "SELECT record, result FROM steps WHERE action = ? AND seq > ? ORDER BY seq LIMIT ?"
        while True:
            rows = self._database.read(sql, (action, after_seq, _ROWS_AT_A_TIME))
            for text, result in rows:
                step = _decode(text)
                after_seq = step.seq
                yield step, result
            if len(rows) < _ROWS_AT_A_TIME:
                return

    def actions_that_ask(self, before: int, limit: int) -> list[int]:
        sql = """SELECT DISTINCT action FROM steps WHERE open_kind = 'ask' AND action < ?
                 ORDER BY action DESC LIMIT ?"""
        return [action for (action,) in self._database.read(sql, (before, limit))]

    def has_child(self, seq: int) -> bool:
        sql = """SELECT 1 FROM dependencies JOIN steps ON seq = dependencies.action
                 WHERE needs = ? LIMIT 1"""
        return bool(self._database.read(sql, (seq,)))

    def remove_of(self, action: int) -> None:
        self._database.write(
            "DELETE FROM dependencies WHERE action IN (SELECT seq FROM steps WHERE action = ?)",
            (action,),
        )
        self._database.write("DELETE FROM steps WHERE action = ?", (action,))
        self._database.write("DELETE FROM early_answers WHERE action = ?", (action,))


class EarlyAnswerTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, action: int, seq: int, name: Escaped, answer: Answer) -> None:
        row = (action, seq, name, answer.sender, int(answer.is_trusted), answer.value)
        self._database.write("INSERT INTO early_answers VALUES (?, ?, ?, ?, ?, ?)", row)

    def has(self, action: int, name: Escaped, answer: Answer) -> bool:
        sql = """SELECT 1 FROM early_answers
                 WHERE action = ? AND name = ? AND sender = ? AND answer = ?"""
        return bool(self._database.read(sql, (action, name, answer.sender, answer.value)))

    def count(self, action: int, sender: Escaped) -> int:
        sql = "SELECT count(*) FROM early_answers WHERE action = ? AND sender = ?"
        return int(self._database.read(sql, (action, sender))[0][0])

    def take_first(self, action: int, name: Escaped) -> Answer | None:
        for seq, value, sender, is_trusted in self._database.read(
            """SELECT seq, answer, sender, is_trusted FROM early_answers
               WHERE action = ? AND name = ? ORDER BY seq LIMIT 1""",
            (action, name),
        ):
            sql = "DELETE FROM early_answers WHERE action = ? AND seq = ?"
            self._database.write(sql, (action, seq))
            return Answer(value, sender, bool(is_trusted))
        return None

    def copy(self, action: int, to_action: int) -> None:
        self._database.write(
            """INSERT INTO early_answers SELECT ?, seq, name, sender, is_trusted, answer
               FROM early_answers WHERE action = ?""",
            (to_action, action),
        )

    def values_with(self, action: int, text: str) -> list[str]:
        sql = "SELECT answer FROM early_answers WHERE action = ? AND answer LIKE ?"
        return [value for (value,) in self._database.read(sql, (action, f"%{text}%"))]
