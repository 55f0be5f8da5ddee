"""A real pool and a scripted broker, for orders of messages that a real broker meets by chance."""

import json
import subprocess
import sys
import tempfile

import pytest
import zmq

from actiond.wire import codec, session, work
from tests.pool.talk import TASKS, release, told
from tests.support.service import wait_until

RUN_POOL = """
import sys
from actiond.model.limits import Limits
from actiond.pool.options import PoolOptions
from actiond.pool.supervisor.main import run_pool
run_pool(PoolOptions(sys.argv[1], sys.argv[2], 1, Limits(), drain=int(sys.argv[3])))
"""


class ScriptedBroker:
    def __init__(self, folder, socket):
        self.folder = folder
        self.socket = socket
        self.batches = []
        self.peers = {}
        self.greeted = set()

    def listen(self):
        while self.socket.poll(0):
            peer, frame = self.socket.recv_multipart()
            self.batches.append(codec.decode_to_broker(frame))
            self.peers.update((type(message), peer) for message in self.batches[-1])
            if peer not in self.greeted:
                self.greeted.add(peer)
                greeting = session.Greeting("first", str(self.folder))
                self.socket.send_multipart([peer, codec.encode([greeting])])

    def heard(self, kind, **fields):
        self.listen()
        return [
            message
            for batch in self.batches
            for message in batch
            if type(message) is kind and all(getattr(message, k) == v for k, v in fields.items())
        ]

    def expect(self, kind, **fields):
        return wait_until(lambda: self.heard(kind, **fields), what=(kind, fields))[0]

    def to_worker(self, *messages):
        self.socket.send_multipart([self.peers[work.WorkerHello], codec.encode(messages)])

    def to_pool(self, *messages):
        self.socket.send_multipart([self.peers[work.PoolHello], codec.encode(messages)])


def assign(token, queue="EchoAction", **properties):
    action = {"@id": f"urn:{token}", **properties, "execution": {"id": str(token), "queue": queue}}
    return work.Assign(token, queue, json.dumps(action), attempt=1, concurrency=1)


@pytest.fixture
def broker(tmp_path, request):
    drain = str(getattr(request, "param", 0))
    with (
        tempfile.TemporaryDirectory() as short,
        zmq.Context() as context,
        context.socket(zmq.ROUTER) as socket,
    ):
        socket.linger = 0
        socket.bind(url := f"ipc://{short}/broker")
        broker = ScriptedBroker(tmp_path, socket)
        with subprocess.Popen(
            [sys.executable, "-c", RUN_POOL, TASKS, url, drain], cwd=tmp_path
        ) as pool:
            try:
                broker.pool = pool
                broker.expect(work.PoolHello)
                broker.worker = broker.expect(work.WorkerHello).worker
                yield broker
            finally:
                pool.terminate()


def test_prefetched_work_runs_in_order_without_what_was_stopped_or_revoked(broker):
    broker.to_worker(assign(1, "GatedAction", name="first"), assign(2))
    told(broker, "first")
    broker.to_pool(work.Recall(broker.worker, through=2))
    assert broker.expect(work.Recalled).begun_through == 1
    broker.to_worker(assign(3), assign(4), assign(5), work.Stop(3, 1, vetoable=True))
    assert broker.expect(work.Ended, token=3).outcome == "stopped"
    release(broker, "first")
    broker.expect(work.Ended, token=5)
    assert [began.token for began in broker.heard(work.Began)] == [1, 4, 5]
    batches = [[(type(each), getattr(each, "token", 0)) for each in b] for b in broker.batches]
    assert [(work.Ended, 4), (work.Began, 5)] in batches


def test_revocation_and_exit_are_exact_while_the_worker_holds_the_gil(broker):
    broker.to_worker(assign(1), assign(2, "StuckAction", name="stuck"), assign(3))
    told(broker, "stuck")
    broker.expect(work.Ended, token=1)
    broker.to_pool(work.Recall(broker.worker, through=3))
    assert broker.expect(work.Recalled).begun_through == 2
    broker.to_pool(work.Kill(broker.worker))
    exited = broker.expect(work.Exited)
    assert (exited.worker, exited.begun_through, exited.deliberate) == (broker.worker, 2, True)


def test_an_outcome_does_not_wait_for_the_next_actions_hook(broker):
    broker.to_worker(assign(1), assign(2, "HesitantAction", name="hesitant"))
    told(broker, "hesitant")
    assert broker.expect(work.Ended, token=1).outcome == "completed"
    assert not broker.heard(work.Began, token=2)


def test_a_new_session_gets_the_unstored_reports_and_drops_prefetched_work(broker):
    broker.to_worker(assign(1), assign(2, "ChatterAction", name="busy"), assign(3))
    broker.expect(work.Began, token=2)
    broker.batches.clear()
    broker.to_worker(work.Stored(1), session.Greeting("second", str(broker.folder)))
    hello = broker.expect(work.WorkerHello, session="second")
    assert (hello.running, hello.ended) == ([2], [1])
    release(broker, "busy")
    broker.to_worker(assign(4))
    broker.expect(work.Ended, token=4)
    assert [began.token for began in broker.heard(work.Began)] == [2, 4]
    assert [ended.token for ended in broker.heard(work.Ended)] == [1, 2, 4]


def test_a_retiring_worker_begins_nothing_more_and_exits_once_it_is_stored(broker):
    broker.to_worker(assign(1, "WreckAction"), assign(2))
    ended = broker.expect(work.Ended, token=1)
    assert [each.begun_through for each in broker.heard(work.Retiring)] == [1]
    broker.to_worker(session.Greeting("second", str(broker.folder)))
    assert broker.expect(work.WorkerHello, session="second").retiring
    broker.to_worker(work.Stored(ended.number))
    exited = broker.expect(work.Exited)
    assert (exited.begun_through, exited.cause) == (1, "exited with status 0")


@pytest.mark.parametrize("broker", [60], indirect=True)
def test_a_draining_pool_says_so_in_each_session(broker):
    broker.to_worker(assign(1, "GatedAction", name="long"))
    told(broker, "long")
    broker.pool.terminate()
    broker.expect(work.Draining)
    broker.to_pool(session.Greeting("second", str(broker.folder)))
    wait_until(lambda: len(broker.heard(work.Draining)) == 2)


def test_a_repeated_request_is_vetoed_once_and_a_timeout_not_at_all(broker):
    (broker.folder / "slow.veto").touch()
    broker.to_worker(assign(1, "OperateAction", name="slow"))
    told(broker, "slow")
    broker.to_worker(work.Stop(1, 1, vetoable=True), work.Stop(1, 1, vetoable=True))
    assert broker.expect(work.Vetoed).reason == "not while writing"
    broker.to_worker(work.Stop(1, 2, vetoable=False, timeout="it took too long"))
    assert broker.expect(work.Ended).outcome == "stopped"
    assert len(broker.heard(work.Vetoed)) == 1
    assert told(broker, "slow.failed") == "Timeout"


def test_progress_waits_while_too_much_is_unstored_and_none_is_lost(broker):
    broker.to_worker(assign(1, "FloodAction"))
    wait_until(lambda: sum(len(each.event) for each in broker.heard(work.Progressed)) > 16 << 20)
    pings = len(broker.heard(session.Ping))
    wait_until(lambda: len(broker.heard(session.Ping)) > pings + 1)
    reports = broker.heard(work.Progressed)
    assert len(reports) < 2100
    broker.to_worker(work.Stored(reports[-1].number))
    broker.expect(work.Ended)
    assert len(broker.heard(work.Progressed)) == 3000
