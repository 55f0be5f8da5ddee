import pytest

from tests.faults.watching import TASKS, begin, journal, outcome, pid_of
from tests.pool.talk import release, status
from tests.support.service import is_running, wait_until


def test_a_timeout_stops_a_handler_that_holds_the_gil(service):
    action = service.http.submit("/overdue", {"name": "overdue"})
    assert outcome(service, action) == ("Timeout", 1)
    assert not is_running(pid_of(service, "overdue"))


@pytest.mark.parametrize(
    ("how", "reason"),
    [
        ("lock", "the result is not JSON"),
        ("nan", "the result is not JSON"),
        ("exit", "sys.exit(3)"),
        ("unspeakable", "this Unspeakable cannot be read"),
        ("surrogate", "a lone \ud800"),
    ],
    ids=ascii,
)
def test_an_ending_that_cannot_be_sent_as_it_is_fails_with_the_reason(service, how, reason):
    done = service.http.run("/misbehave", {"how": how})
    assert (status(done), done["execution"]["attempt"]) == ("Failed", 1)
    assert reason in done["error"]["description"]


def test_short_actions_pass_a_long_one_on_an_idle_worker(service):
    short = [{"@type": "JobAction"}] * 100
    # After many quick actions, the broker prefetches this queue's actions to busy workers.
    batch = service.http.submit("/actions", [*short, {**short[0], "name": "long"}, *short])
    long = batch.pop(len(short))
    assert {outcome(service, action) for action in batch} == {("Completed", 1)}
    assert status(service.http.current(long)) == "Active"
    release(service, "long")
    assert outcome(service, long) == ("Completed", 1)


def test_actions_that_share_a_process_with_one_that_kills_it_complete(serve):
    service = serve(TASKS, "--workers", 1)
    deadly, pid = begin(service, "/shared", "deadly", deadly=True)
    neighbours = [begin(service, "/shared", f"neighbour-{number}") for number in range(3)]
    assert {theirs for _, theirs in neighbours} == {pid}
    release(service, "deadly")
    assert outcome(service, deadly) == ("WorkerLost", 2)
    for number, (action, _) in enumerate(neighbours):
        release(service, f"neighbour-{number}")
        assert outcome(service, action) == ("Completed", 2)


def test_a_deploy_refuses_nothing_and_gives_each_pool_only_its_own_types(start_cluster, tmp_path):
    cluster = start_cluster()
    http = cluster.http
    for version in ("old", "new"):
        (tmp_path / f"{version}.py").write_text(
            "from actiond import action\n"
            f"@action\ndef both(): return '{version}'\n"
            f"@action\ndef only_{version}(): return '{version}'\n"
        )
    old, new = cluster.add_pool("old.py"), cluster.add_pool("new.py")
    types = ["OnlyOldAction", "OnlyNewAction", "OnlyNewAction", "BothAction"] * 10
    batch = http.submit("/actions", [{"@type": each} for each in types])
    assert {outcome(cluster, action) for action in batch} == {("Completed", 1)}
    assert (old.stop(), new.stop()) == (0, 0)
    wait_until(lambda: not any(queue["workers"] for queue in http.get("/queues").json()))
    meanwhile = [http.submit(path) for path in ("/only-old", "/both", "/only-new")]
    cluster.add_pool("new.py")
    assert [http.finished(action)["result"] for action in meanwhile[1:]] == ["new", "new"]
    assert status(http.current(meanwhile[0])) == "Potential"
    cluster.add_pool("old.py")
    assert outcome(cluster, meanwhile[0]) == ("Completed", 1)


def test_waiting_work_resumes_unprompted_when_the_broker_returns(start_cluster):
    cluster = start_cluster()
    cluster.add_pool(TASKS, "--workers", 1)
    running, _ = begin(cluster, "/job", "running")
    waiting = [cluster.http.submit("/job") for _ in range(5)]
    cluster.broker.kill()
    release(cluster, "running")
    cluster.broker.start()
    wait_until(lambda: cluster.http.answers("/readyz"))
    assert {outcome(cluster, action) for action in [running, *waiting]} == {("Completed", 1)}
    assert len(journal(cluster, "running")) == 1
