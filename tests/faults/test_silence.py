"""What happens when a pool goes silent. The tests share one wait for it to time out."""

import signal
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.faults.watching import TASKS, begin, journal, outcome, pid_of
from tests.gateway.checks import statuses, stored_frames
from tests.pool.talk import release
from tests.support.service import Cluster, is_running, wait_until


@pytest.fixture(scope="module")
def outage(tmp_path_factory):
    """Freeze a pool and the gateway until the pool's two actions have moved to another."""
    cluster = Cluster(tmp_path_factory.mktemp("silence"))
    http = cluster.http
    try:
        cluster.add_pool(TASKS, "--workers", 2)
        slow, _ = begin(cluster, "/job", "slow")
        native, _ = begin(cluster, "/native", "native")
        frozen = cluster.add_pool(TASKS, "--workers", 2)
        moved = {}
        for name in ("ending", "endless"):
            moved[name] = http.submit("/report", {"name": name})
            pid_of(cluster, f"{name}-1")
            http.active(moved[name])
        cluster.add_pool(TASKS, "--workers", 4)  # It also has room for actions that must not move.
        request = http.build_request("GET", moved["ending"]["execution"]["eventsUrl"])
        with closing(http.send(request, stream=True)) as stream:
            for part in (cluster.gateway, frozen):
                part.signal_all(signal.SIGSTOP)
            for name in moved:
                pid_of(cluster, f"{name}-2")
            release(cluster, "ending-1")
            for part in (cluster.gateway, frozen):
                part.signal_all(signal.SIGCONT)
            wait_until(lambda: http.answers("/readyz"))
            yield SimpleNamespace(cluster=cluster, slow=slow, native=native, stream=stream, **moved)
    finally:
        cluster.kill()
        http.close()


def test_a_handler_that_outlasts_the_silence_allowed_to_a_pool_runs_once(outage):
    release(outage.cluster, "slow")
    assert outcome(outage.cluster, outage.slow) == ("Completed", 1)
    assert len(journal(outage.cluster, "slow")) == 1


def test_a_pool_is_not_lost_while_a_handler_holds_the_gil(outage):
    release(outage.cluster, "native")
    assert outcome(outage.cluster, outage.native) == ("Completed", 1)


def test_a_pool_that_wakes_stops_the_work_that_went_elsewhere_and_changes_nothing(outage):
    cluster = outage.cluster
    stale = pid_of(cluster, "endless-1")
    wait_until(lambda: not is_running(stale), what="the stale attempt to be killed")
    for name in ("ending", "endless"):
        action = getattr(outage, name)
        release(cluster, f"{name}-2")
        assert cluster.http.finished(action)["result"] == 2
        said = {data.get("description") for _, _, data in cluster.http.events(action)}
        assert said == {None, "attempt 2"}


def test_a_gateway_that_was_given_up_on_fills_the_gap_in_its_streams(outage):
    release(outage.cluster, "ending-2")
    outage.cluster.http.finished(outage.ending)
    events = stored_frames(outage.stream)
    assert statuses(events).count("ActiveActionStatus") == 2
    assert events == stored_frames(outage.cluster.http.get(outage.stream.url))
