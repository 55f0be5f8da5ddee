"""Which peers a broker with CURVE keys admits, on loopback."""

from contextlib import closing

import pytest
from structlog.testing import capture_logs

from actiond.model.errors import RequestError
from actiond.service.embedding import Broker, Pool
from actiond.wire import calls
from actiond.wire.blocking_client import BlockingBrokerClient
from actiond.wire.transport.curve import read_keys, write_keys
from tests.faults.watching import TASKS
from tests.support.service import wait_until

ANY_PORT = "tcp://127.0.0.1:*"


@pytest.fixture
def keys(tmp_path):
    broker, peer = write_keys(tmp_path / "ours")
    _, foreign = write_keys(tmp_path / "theirs")
    unlisted = tmp_path / "unlisted.key"
    unlisted.write_text(
        foreign.read_text().replace(read_keys(foreign).broker, read_keys(broker).public)
    )
    return {"broker": broker, "peer": peer, "foreign": foreign, "unlisted": unlisted, None: None}


def health(caller, timeout=10):
    return caller.call(calls.CheckHealth(), calls.Health, timeout)


def refusal(caller):
    with pytest.raises(RequestError) as refused:
        health(caller, 0.6)
    return str(refused.value)


def test_a_pool_and_a_caller_with_listed_keys_are_admitted(tmp_path, keys):
    with (
        Broker(ANY_PORT, data=tmp_path, curve=keys["broker"]) as broker,
        Pool(TASKS, broker.url, workers=1, curve=keys["peer"]),
        closing(BlockingBrokerClient(broker.url, keys["broker"])) as caller,
    ):
        assert health(caller).pools == [str(TASKS)]


@pytest.mark.parametrize(
    ("broker_has", "peer_has", "broker_says", "peer_says"),
    [
        ("broker", "unlisted", "not under `peers`", "does not list"),
        ("broker", "foreign", "another broker's key", "another key"),
        ("broker", None, "only one of the two ends", "add --curve"),
        (None, "peer", "only one of the two ends", "or none"),
    ],
)
def test_other_peers_are_refused_and_each_end_says_why_once(
    tmp_path, keys, broker_has, peer_has, broker_says, peer_says
):
    with (
        capture_logs() as logs,
        Broker(ANY_PORT, data=tmp_path, curve=keys[broker_has]) as broker,
        closing(BlockingBrokerClient(broker.url, keys[peer_has])) as caller,
    ):
        wait_until(lambda: peer_says in refusal(caller), 10)
        # The end that sees a mismatch first hangs up, so the other may learn only at a later try.
        wait_until(lambda: refusal(caller) and any(e["event"] == "refused a peer" for e in logs))
        assert peer_says in refusal(caller)
    [by_broker] = [each for each in logs if each["event"] == "refused a peer"]
    [by_peer] = [each for each in logs if each["event"] == "the broker refuses this peer"]
    assert broker_says in by_broker["reason"]
    assert peer_says in by_peer["reason"]
    assert not any(read_keys(file).secret in str(logs) for file in keys.values() if file)


def test_a_refused_peer_gets_in_once_the_broker_lists_it(tmp_path, keys):
    first = Broker(ANY_PORT, data=tmp_path, curve=keys["broker"])
    with first, closing(BlockingBrokerClient(first.url, keys["unlisted"])) as caller:
        wait_until(lambda: "does not list" in refusal(caller), 10)
        first.stop()
        listed = f'peers = ["{read_keys(keys["unlisted"]).public}", '
        keys["broker"].write_text(keys["broker"].read_text().replace("peers = [", listed))
        with Broker(first.url, data=tmp_path, curve=keys["broker"]):
            assert health(caller).pools == []
