"""A pool on another machine, simulated by a network namespace at the far end of a veth pair."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing
from types import SimpleNamespace

import psutil
import pytest

from actiond.wire.transport.curve import read_keys, write_keys
from tests.faults.watching import TASKS, pid_of
from tests.pool.talk import release
from tests.support.programs import needs_program
from tests.support.service import Http, Part, free_port, is_running, wait_until

pytestmark = [
    needs_program("ip"),
    pytest.mark.skipif(os.geteuid() != 0, reason="a network namespace needs root"),
]

SPACE, NEAR_END = f"actiond-{os.getpid()}", f"actiond{os.getpid()}"
# These addresses are in the range reserved for testing networks.
NEAR, FAR = (f"198.18.{os.getpid() % 256}.{host}" for host in (1, 2))
IN_SPACE = ["ip", "netns", "exec", SPACE, sys.executable, "-m", "actiond.cli"]


def ip(words):
    subprocess.run([shutil.which("ip"), *words.split()], check=True)


class RemoteComponent(Part):
    def start(self):
        with self.log_path.open("ab") as log:
            command = [*IN_SPACE, *self.arguments]
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("partition"), free_port()
    url = f"tcp://{NEAR}:{free_port()}"
    write_keys(folder)
    with ExitStack() as stack:

        def start(kind, *arguments):
            stack.callback((part := kind(folder, *arguments)).kill)
            return part

        ip(f"netns add {SPACE}")
        stack.callback(ip, f"netns delete {SPACE}")
        ip(f"link add name {NEAR_END} type veth peer name far netns {SPACE}")
        stack.callback(ip, f"link delete {NEAR_END}")
        ip(f"address add {NEAR}/30 dev {NEAR_END}")
        ip(f"link set dev {NEAR_END} up")
        ip(f"-n {SPACE} address add {FAR}/30 dev far")
        ip(f"-n {SPACE} link set dev far up")
        ip(f"-n {SPACE} link set dev lo up")
        joining = ("--broker", url, "--curve", "peer.key")
        broker = start(Part, "broker", "--bind", url, "--curve", "broker.key")
        start(Part, "gateway", "--port", port, *joining)
        http = stack.enter_context(closing(Http(port)))
        wait_until(lambda: http.answers("/readyz"), what="the gateway")
        yield SimpleNamespace(
            folder=folder, http=http, url=url, broker=broker, start=start, joining=joining
        )


def test_a_far_pool_with_an_unlisted_key_is_refused(site):
    _, file = write_keys(site.folder / "other")
    keys = read_keys(file)
    ours = read_keys(site.folder / "broker.key")
    file.write_text(file.read_text().replace(keys.broker, ours.public))
    pool = site.start(
        RemoteComponent, "pool", TASKS, "--workers", 1, "--broker", site.url, "--curve", file
    )
    wait_until(lambda: "refuses this peer" in pool.log and FAR in site.broker.log)
    assert keys.public in site.broker.log
    assert site.http.post("/job", json={}).status_code == 404
    pool.kill()


def test_a_broker_on_every_interface_is_reached_by_its_delivery_pool_and_by_keys(site):
    options = ("--bind", "tcp://*:5570", "--curve", "broker.key", "--allow-host", "127.0.0.1:9")
    broker = site.start(RemoteComponent, "broker", "--data", "far", *options)
    wait_until(lambda: "pool ready" in broker.log, what="the delivery pool")
    command = [*IN_SPACE, "keys", "list", "--json", "--data", site.folder / "far"]
    assert subprocess.check_output(command, text=True) == "[]\n"
    broker.kill()


def test_a_pool_that_was_cut_off_comes_back_stops_what_moved_and_changes_nothing(site):
    http = site.http
    far = site.start(RemoteComponent, "pool", TASKS, "--workers", 2, *site.joining)
    wait_until(lambda: "pool ready" in far.log, what="the far pool")
    actions = {}
    for name in ("ending", "endless"):
        actions[name] = http.submit("/report", {"name": name})
        pid_of(site, f"{name}-1")
        http.active(actions[name])
    near = site.start(Part, "pool", TASKS, "--workers", 2, *site.joining)

    def far_connections():
        connections = psutil.Process(site.broker.process.pid).net_connections()
        return [each for each in connections if each.raddr and each.raddr.ip == FAR]

    assert far_connections()
    ip(f"-n {SPACE} link set dev far down")
    release(site, "ending-1")
    for name in actions:
        pid_of(site, f"{name}-2")
    wait_until(lambda: not far_connections(), what="the dead connections to be dropped")
    stale = pid_of(site, "endless-1")
    assert is_running(stale)

    ip(f"-n {SPACE} link set dev far up")
    wait_until(lambda: not is_running(stale), what="the stale attempt to be killed")
    for name, action in actions.items():
        release(site, f"{name}-2")
        assert http.finished(action)["result"] == 2
        said = {data.get("description") for _, _, data in http.events(action)}
        assert said == {None, "attempt 2"}
    near.stop()
    assert http.run("/job", {})["actionStatus"] == "CompletedActionStatus"
