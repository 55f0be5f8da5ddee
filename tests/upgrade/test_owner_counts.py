"""The actions that waited under 0.2.0 count for their owners."""

import sqlite3
from contextlib import closing

from tests.broker.harness import Harness
from tests.upgrade.test_data_of_0_2_0 import DUMPS

WAITING = """SELECT queue, owner, count(*) FROM actions
             WHERE ended_at IS NULL AND phase NOT IN ('assigned', 'active') GROUP BY queue, owner"""


def test_waiting_actions_count_towards_their_owners_limit(tmp_path):
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as connection:
        connection.executescript((DUMPS / "sqlite.sql").read_text())
    with closing(Harness(tmp_path, now=0.0, bind=f"ipc://{tmp_path}/broker")) as harness:
        counted = {
            (queue, owner, share.waiting)
            for queue, shares in harness.engine.state.store.owners.of.items()
            for owner, share in shares.items()
            if share.waiting
        }
        assert counted == set(harness.database.read(WAITING))
    assert "shop" in {owner for _, owner, _ in counted}
