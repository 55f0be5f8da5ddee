"""What must hold of a `World` after every step."""

import json
from collections import Counter

from actiond.model.action.lifecycle import FINAL, HELD
from actiond.wire import calls
from tests.broker.model import KEEP, LIMIT, LIMIT_PER_KEY, RATE, id_of


class Invariants:
    def __init__(self, world):
        self.world = world
        self.rows = {}
        self.ever = {}  # the last state seen of each action, removed ones too
        self.read_through = self.pushed_through = 0

    def check(self):
        self.pushed_events_are_the_stored_ones()
        self.rows = self.world.rows()
        self.no_final_status_changes()
        self.ever |= self.rows
        self.nothing_is_lost()
        self.status_is_true()
        self.limits_hold()
        self.counters_match_the_rows()
        self.no_worker_idles_beside_work()

    def no_final_status_changes(self):
        for action, row in self.rows.items():
            if (before := self.ever.get(action)) and before["phase"] in FINAL:
                for field in ("phase", "ended_at", "error", "attempt", "last_event"):
                    assert row.get(field) == before.get(field), "a final action changed"

    def nothing_is_lost(self):
        world = self.world
        for action in (world.accepted.keys() | self.ever.keys()) - self.rows.keys():
            ended_at = self.ever.get(action, {}).get("ended_at")
            assert ended_at, "an unfinished action was lost"
            assert action in world.deleted or ended_at + KEEP <= world.now, "removed too soon"
        gone = "SELECT * FROM dependencies WHERE needs NOT IN (SELECT seq FROM actions)"
        assert not world.database.connection.execute(gone).fetchall(), "removed while needed"
        for action in world.done:
            assert self.ever[action]["phase"] == "completed", "a completion was lost"

    def status_is_true(self):
        world = self.world
        running = Counter(map(id_of, world.running()))
        assert max(running.values(), default=0) <= 1, "it runs in two places"
        for assign in world.running():
            row = self.rows[id_of(assign)]
            assert row["phase"] == "active", "it runs, but is not Active"
            assert row["ready_at"] <= world.now, "it started too soon"
            assert len(assign.after) == row.get("dependencies", 0)
            allowed = FINAL if "deferred_at" in row else {"completed"}
            for need in map(json.loads, assign.after):
                assert self.ever[need["execution"]["id"]]["phase"] in allowed, "a need is unmet"
        away = {pool.id for pool in world.frozen_at}
        for action, row in self.rows.items():
            if row["phase"] == "active" and row["holder"]["pool"] not in away:
                assert running[action], "it is Active, but nothing runs it"

    def limits_hold(self):
        running = [self.rows[id_of(assign)] for assign in self.world.running()]
        assert sum(row["queue"] == "LimitedAction" for row in running) <= LIMIT, "over limit"
        keys = Counter(r["key"] for r in running if r["queue"] == "KeyedAction" and "key" in r)
        assert max(keys.values(), default=0) <= LIMIT_PER_KEY, "over limit_per_key"
        starts = self.rated_starts()
        assert all(b - a >= 1 for a, b in zip(starts, starts[RATE:], strict=False)), "over rate"

    def rated_starts(self):
        assigned = self.world.assigned.values()
        return sorted(at for at, assign in assigned if assign.queue == "RatedAction")

    def rate_is_spent(self):
        world = self.world
        return sum(at > world.now - 1.03 for at in world.could_begin_until.values()) >= RATE

    def counters_match_the_rows(self):
        removed = [row for action, row in self.ever.items() if action not in self.rows]
        counted = self.world.counted() + Counter((row["queue"], row["phase"]) for row in removed)
        stored = self.world.database.connection.execute("SELECT * FROM counts")
        assert Counter({(queue, phase): n for queue, phase, n in stored}) == counted
        kept = self.world.engine.state.store.counts.of
        assert Counter({(q, phase): n for q in kept for phase, n in kept[q].items()}) == counted

    def no_worker_idles_beside_work(self):
        world = self.world
        known = world.engine.registry.workers
        # A worker whose assignments were revoked gets none until it is next heard.
        if all(
            w.running or known[w.id].unresponsive or known[w.id].kill_requested for w in world.awake
        ):
            return
        paused = {queue.name for queue in world.engine.stats.current() if queue.paused}
        held = [row for row in self.rows.values() if row["phase"] in HELD]
        for row in self.rows.values():
            if row["phase"] in FINAL | HELD or row["queue"] in paused:
                continue
            if row["ready_at"] > world.now or self.waits_for_others(row):
                continue
            rivals = [each.get("key") for each in held if each["queue"] == row["queue"]]
            assert {
                "QuickAction": False,
                "LimitedAction": len(rivals) >= LIMIT,
                "KeyedAction": "key" in row and rivals.count(row["key"]) >= LIMIT_PER_KEY,
                "RatedAction": self.rate_is_spent(),
            }[row["queue"]], "a worker is idle beside work that it could start"

    def waits_for_others(self, row):
        sql = """SELECT 1 FROM dependencies JOIN actions ON seq = needs
                 WHERE action = ? AND ended_at IS NULL"""
        return self.world.database.connection.execute(sql, (row["seq"],)).fetchall()

    def pushed_events_are_the_stored_ones(self):
        world, watcher = self.world, self.world.watcher
        read = world.call(calls.ReadEvents(calls.Filter(), self.read_through))
        pushed = [e for message in watcher.got(calls.Published) for e in message.events if e.id]
        watcher.heard.clear()
        ids = [self.pushed_through, *(event.id for event in pushed)]
        assert ids == sorted(set(ids)), "event ids must rise"
        # A gateway reads from the store what came before its latest `Watch`.
        head = watcher.answers[0].head
        assert [e for e in pushed if e.id > head] == [e for e in read.events if e.id > head]
        assert all(event in read.events for event in pushed), "pushed, but not stored"
        self.read_through, self.pushed_through = read.through, ids[-1]
