import socket
from contextlib import closing
from pathlib import Path

import pytest

from actiond.broker.io.router import RouterSocket
from actiond.model.errors import SetupError
from actiond.wire.transport.leader_connection import LeaderConnection


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_file_at_the_sockets_path_is_left_alone():
    Path("notes").write_text("mine")
    with pytest.raises(SetupError, match="not a socket"):
        RouterSocket("ipc://notes")
    assert Path("notes").read_text() == "mine"


def test_a_live_brokers_socket_is_not_taken_over():
    with closing(RouterSocket("ipc://broker")), pytest.raises(SetupError, match="already in use"):
        RouterSocket("ipc://broker")


def test_a_dead_brokers_socket_is_replaced():
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind("broker")
    with closing(RouterSocket("ipc://broker")), socket.socket(socket.AF_UNIX) as peer:
        assert peer.connect_ex("broker") == 0


@pytest.mark.parametrize("end", [RouterSocket, LeaderConnection])
def test_a_path_too_long_for_a_socket_is_refused_with_the_limit(end):
    with pytest.raises(SetupError, match=r"10\d bytes at most"):
        end("ipc://" + "é" * 60)
