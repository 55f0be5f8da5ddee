"""What subscribers to `--publish` get, and what they cost."""

import json
from contextlib import closing

import psutil
import pytest
import zmq

from actiond.broker.io.publisher import Publisher
from actiond.wire.transport.curve import read_keys, write_keys
from tests.faults.watching import TASKS
from tests.pool.talk import release
from tests.support.service import free_port, wait_until


@pytest.fixture
def subscribe():
    context, sockets = zmq.Context(), []

    def connect(url, keys=None, **settings):
        sockets.append(socket := context.socket(zmq.SUB))
        socket.rcvtimeo = 10_000
        for name, value in settings.items():
            setattr(socket, name, value)
        if keys:
            read_keys(keys).secure_client(socket)
        socket.subscribe(b"")
        socket.connect(url)
        return socket

    yield connect
    context.destroy(linger=0)


def test_a_subscriber_with_a_key_gets_every_event_under_its_agent(serve, tmp_path, subscribe):
    broker_key, peer_key = write_keys(tmp_path)
    url = f"tcp://127.0.0.1:{free_port()}"
    service = serve(TASKS, "--workers", 1, "--publish", url, "--curve", broker_key)
    http = service.http
    subscriber, keyless = subscribe(url, peer_key), subscribe(url)
    wait_until(lambda: http.run("/job", {}) and subscriber.poll(50), what="the subscription")
    assert subscriber.recv_multipart()[0] == b""

    agent = 'https://example.com/zoë"'
    release(service, "told-1")
    action = http.run("/report", {"name": "told", "agent": agent})
    streamed = [data for _, _, data in http.events(action)]
    published = []
    while len(published) < len(streamed):
        topic, event = subscriber.recv_multipart()
        if topic:
            assert topic.decode() == agent
            published.append(json.loads(event))
    for event in streamed:
        event.get("execution", {}).pop("token", None)
    assert published == streamed
    assert {event["@type"] for event in published} == {"ReportAction", "ProgressEvent"}
    assert not keyless.poll(0)


@pytest.mark.parametrize("size", [8_000, 1_000_000])
def test_a_subscriber_that_reads_nothing_holds_little_memory(subscribe, size):
    url = f"tcp://127.0.0.1:{free_port()}"
    with closing(Publisher(url, None)) as publisher:
        stalled = subscribe(url, rcvhwm=1)
        event = ("", "x" * size)
        wait_until(lambda: publisher.send([event]) or stalled.poll(50))
        before = psutil.Process().memory_info().rss
        for _ in range(400_000_000 // size):
            publisher.send([event])
        assert psutil.Process().memory_info().rss - before < 100_000_000

        def hears_again():
            publisher.send([("later", event[1])])
            return any(stalled.poll(5) and stalled.recv_multipart()[0] for _ in range(100))

        wait_until(hears_again)
