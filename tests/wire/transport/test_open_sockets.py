"""A broker that knows of API keys listens only where other local users cannot connect."""

import subprocess
import sys
from contextlib import closing

import pytest

from actiond.model.errors import SetupError
from actiond.service import Broker
from actiond.wire import calls
from actiond.wire.blocking_client import BlockingBrokerClient
from actiond.wire.transport.curve import write_keys
from tests.gateway.checks import TASKS
from tests.support.service import free_port

ANY_PORT = "tcp://127.0.0.1:*"


def actiond(folder, *arguments):
    command = [sys.executable, "-m", "actiond.cli", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=30)


def assert_refused(result, cause, option="--bind"):
    assert result.returncode != 0 and not result.stdout
    for words in (cause, f"{option} ipc://PATH", "--curve"):
        assert words in result.stderr


def test_a_broker_whose_store_has_keys_refuses_plain_tcp(store, tmp_path):
    where = ("--store", store) if store else ()
    assert actiond(tmp_path, "keys", "create", "shop", *where).returncode == 0
    assert_refused(actiond(tmp_path, "broker", "--bind", ANY_PORT, *where), "store has API keys")


def test_an_operator_key_rules_out_plain_tcp_for_peers_and_subscribers(tmp_path, monkeypatch):
    serve = ("serve", TASKS, "--port", free_port(), "--publish", ANY_PORT, "--api-key", "sesame")
    assert_refused(actiond(tmp_path, *serve), "every owner's events", "--publish")
    monkeypatch.setenv("ACTIOND_API_KEY", "sesame")
    assert_refused(actiond(tmp_path, "broker", "--bind", ANY_PORT), "ACTIOND_API_KEY")
    with pytest.raises(SetupError, match="ACTIOND_API_KEY"), Broker(ANY_PORT, data=tmp_path):
        pass


def test_an_embedded_broker_with_keys_needs_a_socket_file_or_curve(tmp_path):
    assert actiond(tmp_path, "keys", "create", "shop", "--data", tmp_path).returncode == 0
    ipc, (key, _) = f"ipc://{tmp_path}/s", write_keys(tmp_path)
    for bind, publish in ((ANY_PORT, None), (f"ipc://@{tmp_path.name}", None), (ipc, ANY_PORT)):
        with (
            pytest.raises(SetupError, match="any local user"),
            Broker(bind, data=tmp_path, publish=publish),
        ):
            pass
    for bind, curve in ((ipc, None), (ANY_PORT, str(key))):
        with (
            Broker(bind, data=tmp_path, curve=curve) as broker,
            closing(BlockingBrokerClient(broker.url, curve)) as caller,
        ):
            assert [key.name for key in caller.call(calls.ManageKeys(), calls.Keys).keys] == [
                "shop"
            ]


def test_no_key_is_added_while_a_broker_runs_on_plain_tcp(tmp_path):
    with Broker(ANY_PORT, data=tmp_path / ".actiond") as broker:
        assert_refused(actiond(tmp_path, "keys", "create", "shop"), "no key was made")
        gateway = ("gateway", "--broker", broker.url, "--host", "0.0.0.0", "--port", free_port())
        assert_refused(actiond(tmp_path, *gateway), "a gateway off loopback needs API keys")
        assert actiond(tmp_path, "keys", "list", "--json").stdout == "[]\n"
