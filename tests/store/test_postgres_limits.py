import secrets
import threading
from contextlib import closing

import psycopg
import pytest

from actiond.broker.options import BrokerOptions
from actiond.broker.server import BrokerServer
from actiond.model.action.submission import Submission
from actiond.model.errors import RequestError, SetupError
from actiond.store.opening import open_database
from actiond.store.postgres import session
from actiond.wire import calls
from actiond.wire.blocking_client import BlockingBrokerClient
from tests.support.postgres import needs_postgres

pytestmark = needs_postgres


def test_rows_too_large_for_one_value_are_written_in_several(postgres, tmp_path, monkeypatch):
    monkeypatch.setattr(session, "_MAX_VALUE_BYTES", 100)
    rows = [(str(number), "x" * number * 20) for number in range(9)]
    with closing(open_database(postgres.new_database(), tmp_path)) as database:
        database.lead()
        database.write_many("INSERT INTO schedules VALUES (?, ?)", rows)
        assert database.read("SELECT * FROM schedules ORDER BY name") == rows
        # Each statement of a transaction has its own command id.
        assert len(database.read("SELECT DISTINCT cmin::text FROM schedules")) > 4


@pytest.mark.parametrize(
    ("agent", "cause"),
    [(secrets.token_hex(2000), "index row"), ("\0", "Unicode")],
    ids=["long", "nul"],
)
def test_a_write_that_can_never_succeed_is_refused_and_not_tried_for_ever(
    postgres, tmp_path, agent, cause
):
    server = BrokerServer(
        BrokerOptions("tcp://127.0.0.1:0", tmp_path, store=postgres.new_database())
    )
    (thread := threading.Thread(target=server.run)).start()
    try:
        with closing(BlockingBrokerClient(server.url)) as caller:
            caller.call(calls.DeclareQueue("JobAction"), calls.Json, timeout=20)
            bad = Submission("1", "urn:1", "JobAction", '{"@id":"urn:1"}', "", agent=agent)
            with pytest.raises(RequestError, match=cause):
                caller.call(calls.Submit([bad]), calls.Actions)
            assert caller.call(calls.GetQueues(), calls.Queues).queues[0].waiting == 0
    finally:
        server.stop()
        thread.join()


def test_a_role_that_may_not_write_the_store_is_told_so(postgres, tmp_path):
    url = postgres.new_database()
    with closing(open_database(url, tmp_path)) as owners:
        owners.lead()
    with psycopg.connect(url) as connection:
        connection.execute("CREATE ROLE guest LOGIN; GRANT USAGE ON SCHEMA actiond TO guest")
    with (
        closing(open_database(url.replace("actiond@", "guest@"), tmp_path)) as guests,
        pytest.raises(SetupError, match=r"permission denied.*connect as the role"),
    ):
        guests.lead()


def test_a_pooler_that_shares_sessions_is_refused(postgres, tmp_path, monkeypatch):
    with psycopg.connect(url := postgres.new_database(), autocommit=True) as shared:
        monkeypatch.setattr(psycopg, "connect", lambda **_: shared)
        with pytest.raises(SetupError, match="session mode"):
            open_database(url, tmp_path)
