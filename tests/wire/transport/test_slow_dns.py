"""A broker's name that is slow to resolve affects no connection to another broker."""

import subprocess
import sys
from pathlib import Path

import pytest

from actiond.wire.transport.curve import write_keys
from tests.gateway.checks import TASKS
from tests.support.programs import needs_program
from tests.support.service import Http, free_port, wait_until

pytestmark = [
    needs_program("cc"),
    pytest.mark.skipif(sys.platform != "linux", reason="the mock resolver needs LD_PRELOAD"),
]


def test_peers_work_and_exit_while_a_standbys_name_does_not_resolve(start_cluster, tmp_path):
    resolver, source = tmp_path / "resolver.so", Path(__file__).with_name("stuck_resolver.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", resolver, source, "-ldl"], check=True)
    broker_key, peer_key = write_keys(tmp_path)
    cluster = start_cluster(("--curve", broker_key), ("--curve", peer_key))
    env, port = {"LD_PRELOAD": str(resolver)}, free_port()
    options = ("--broker", f"tcp://standby.invalid:5570,{cluster.url}", "--curve", peer_key)
    gateway = cluster.add("gateway", *options, "--port", port, env=env)
    pool = cluster.add("pool", TASKS, "--workers", 1, *options, env=env)
    with Http(port) as http:
        wait_until(lambda: http.answers("/readyz") and "pool ready" in pool.log, what="the peers")
        assert http.run("/echo")["actionStatus"] == "CompletedActionStatus"
    for part in (gateway, pool):
        assert "the mock resolver was asked" in part.log
        assert part.stop() == 0
