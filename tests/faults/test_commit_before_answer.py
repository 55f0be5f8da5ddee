import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from actiond.service import Broker
from actiond.store.sqlite.database import SqliteDatabase
from actiond.wire import calls
from actiond.wire.blocking_client import BlockingBrokerClient
from tests.support.service import Http, Part, free_port, wait_until


def test_the_answer_to_a_submit_leaves_only_after_its_commit(tmp_path, monkeypatch):
    """The real broker, whose commit blocks until the test releases it."""
    arrived, may_commit = threading.Event(), threading.Event()
    commit = SqliteDatabase.commit

    def held_commit(database):
        if database.read("SELECT 1 FROM actions"):
            arrived.set()
            may_commit.wait()
        commit(database)

    def stored():
        with closing(sqlite3.connect(tmp_path / "store.sqlite")) as reader:
            return reader.execute("SELECT count(*) FROM actions").fetchone()[0]

    monkeypatch.setattr(SqliteDatabase, "commit", held_commit)
    port = free_port()
    with Broker("tcp://127.0.0.1:*", data=tmp_path) as broker, Http(port) as http:
        gateway = Part(tmp_path, "gateway", "--broker", broker.url, "--port", port)
        try:
            with closing(BlockingBrokerClient(broker.url)) as caller:
                caller.call(calls.DeclareQueue("JobAction"), calls.Json)
            wait_until(lambda: http.answers("/readyz"))
            with ThreadPoolExecutor() as threads:
                answer = threads.submit(http.post, "/job", json={"@id": "urn:job:1"})
                assert arrived.wait(30)
                # The gateway gives up on the broker in the end, which shows that it heard nothing.
                assert (answer.result().status_code, stored()) == (503, 0)
            may_commit.set()
            wait_until(lambda: http.answers("/readyz"))
            assert http.post("/job", json={"@id": "urn:job:1"}).status_code == 202
            assert stored() == 1
        finally:
            may_commit.set()
            gateway.kill()
