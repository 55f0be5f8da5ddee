"""The key files, and what is refused before any socket opens."""

import subprocess
import sys

import pytest

from actiond.model.errors import SetupError
from actiond.wire.transport.addresses import check_url
from actiond.wire.transport.curve import read_keys, write_keys


def actiond(folder, *words):
    command = [sys.executable, "-m", "actiond.cli", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=30)


def test_the_command_makes_private_files_that_trust_each_other_and_never_overwrites(tmp_path):
    made = actiond(tmp_path, "curve", "keys")
    files = sorted((tmp_path / "keys").iterdir())
    assert [file.stat().st_mode & 0o777 for file in files] == [0o600, 0o600]
    broker, peer = map(read_keys, files)
    assert (broker.peers, peer.broker) == ([peer.public], broker.public)
    assert broker.secret not in made.stdout + made.stderr + repr(broker)

    files[0].unlink()
    assert "peer.key exists" in actiond(tmp_path, "curve", "keys").stderr
    assert read_keys(files[1]) == peer
    assert not files[0].exists()


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    _, file = write_keys(tmp_path)
    keys = read_keys(file)
    file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert read_keys(file) == keys


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text, keys: text.replace(keys.secret, keys.secret[1:]), "`secret` is not 40"),
        (lambda text, keys: text.replace(keys.broker, "~" * 40), "`broker` is not 40"),
        (lambda text, keys: text.replace(keys.public, keys.broker), "not a pair"),
        (lambda text, _: text.partition("\nbroker =")[0], "either `peers` or `broker`"),
        (lambda text, _: text.replace('secret = "', "secret = "), "line 3"),
    ],
)
def test_a_spoilt_file_is_refused_without_showing_its_secret(tmp_path, spoil, cause):
    _, file = write_keys(tmp_path)
    keys = read_keys(file)
    file.write_text(spoil(file.read_text(), keys))
    with pytest.raises(SetupError, match=cause) as refusal:
        read_keys(file)
    assert keys.secret[1:9] not in str(refusal.value)


@pytest.mark.parametrize(
    "host", ["0.0.0.0", "*", "[::]", "eth0", "broker.example", "127.0.0.1:0;192.0.2.1"]
)
def test_an_address_beyond_loopback_needs_keys(host):
    with pytest.raises(SetupError, match=r"beyond loopback.*actiond curve FOLDER.*--curve FILE"):
        check_url(f"tcp://{host}:5570", secured=False)
    check_url(f"tcp://{host}:5570", secured=True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--curve", "peer.key"], "a broker takes FOLDER/broker.key"),
        (["--curve", "absent.key"], "cannot read the key file absent.key"),
        (["--publish", "tcp://0.0.0.0:*"], "beyond loopback"),
    ],
)
def test_a_broker_that_cannot_be_secured_says_so_in_one_line(tmp_path, words, cause):
    write_keys(tmp_path)
    ended = actiond(tmp_path, "broker", "--bind", "tcp://127.0.0.1:*", *words)
    [line] = ended.stderr.splitlines()
    assert cause in line
    assert ended.returncode
