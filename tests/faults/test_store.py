import json
import signal
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from tests.faults.watching import TASKS, outcome
from tests.support.service import Part, wait_until

MIB = 1024 * 1024
ODD = ["a\0b", "\ud800", 10**400]


def test_an_odd_action_in_a_group_commit_is_stored_or_refused_alone(service):
    http, broker = service.http, service.part("broker")
    carrying = [{"test:note": value} for value in [*ODD, *range(10)]]
    indexed = [
        body
        for value in ODD
        for body in (
            {"@id": value},
            {"agent": value},
            *({"dispatch": {key: value}} for key in ("dedupKey", "key", "priority", "retries")),
            {"dispatch": {"after": [value]}},
        )
    ]
    bodies = [*indexed, *carrying]
    sent = threading.Semaphore(0)

    def trace(step, _):
        if step == "http11.send_request_body.complete":
            sent.release()

    def post(body):
        return http.post("/job", content=json.dumps(body), extensions={"trace": trace})

    with ThreadPoolExecutor(len(bodies)) as clients:
        broker.send_signal(signal.SIGSTOP)  # The broker then reads all the submits in one turn.
        try:
            answers = clients.map(post, bodies)
            assert all(sent.acquire(timeout=30) for _ in bodies)
            assert http.answers("/healthz")
        finally:
            broker.send_signal(signal.SIGCONT)
    for body, answer in zip(bodies, answers, strict=True):
        if body in carrying or answer.status_code != 422:
            assert answer.status_code == 202, ascii((body, answer.text))
            done = http.finished(answer.json())
            assert done["actionStatus"] == "CompletedActionStatus"
            assert {key: done[key] for key in body} == body
    assert "a turn failed" not in service.log


def write(service, mebibytes):
    """Run actions of that total size, and return the WAL's peak size meanwhile."""
    wal, sizes = service.folder / ".actiond" / "store.sqlite-wal", []
    for _ in range(mebibytes // 2):
        batch = service.http.submit(
            "/actions", [{"@type": "JobAction", "test:pad": "x" * 2**18}] * 8
        )
        assert outcome(service, batch[-1]) == ("Completed", 1)
        sizes.append(wal.stat().st_size)
    return max(sizes)


@contextmanager
def repeating(*steps):
    """Repeat each step in a thread of its own, at least once, until the block ends."""
    over = threading.Event()

    def repeat(step):
        step()
        while not over.is_set():
            step()

    with ThreadPoolExecutor(len(steps)) as threads:
        running = threads.map(repeat, steps)
        try:
            yield
        finally:
            over.set()
        list(running)


def test_reads_backups_and_retention_during_heavy_writes_lock_nothing_and_bound_the_wal(serve):
    service = serve(TASKS, "--workers", 1, "--keep", "2s")
    first, copy = service.http.run("/job"), service.folder / "copy.db"

    def read():
        service.http.get("/actions", params={"limit": 2}).raise_for_status()

    def back_up():
        backup = Part(service.folder, "backup", copy)
        assert backup.process.wait() == 0, backup.log
        with closing(sqlite3.connect(copy)) as store:
            assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        copy.unlink()

    with repeating(read, read, back_up):
        assert write(service, 150) < 128 * MIB
        wait_until(lambda: not service.http.answers(first["execution"]["url"]), what="retention")
    assert "locked" not in service.log


def test_a_long_read_holds_up_no_write_and_the_wal_shrinks_after_it(service):
    with closing(sqlite3.connect(service.folder / ".actiond" / "store.sqlite")) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM actions")
        swollen = write(service, 48)
    wait_until(lambda: write(service, 2) < swollen / 2, 10, "the WAL to shrink")
