import signal
from collections import Counter
from concurrent.futures import Future
from pathlib import Path
from threading import Timer

import pytest

from actiond import Canceled
from actiond.sdk.running.cancellation import Cancellation
from tests.pool.talk import status
from tests.support.service import wait_until

TASKS = Path(__file__).parents[1] / "lifecycle_tasks.py"


@pytest.fixture(scope="module")
def service(serve_for_module):
    return serve_for_module(TASKS, "--workers", 1, "--max-actions", 40, "--max-memory", "200MB")


def test_a_process_runs_exactly_max_actions(service):
    actions = service.http.post("/actions", json=[{"@type": "IdentifyAction"}] * 90)
    assert actions.is_success, actions.text
    service.http.run("/identify")
    listed = service.http.get("/actions", params={"limit": 100}).json()["itemListElement"]
    assert sorted(Counter(each["result"] for each in listed).values()) == [11, 40, 40]
    assert {each["execution"]["attempt"] for each in listed} == {1}


def test_a_process_over_max_memory_is_replaced_after_its_action(service):
    pids = [service.http.run("/identify", {"leak": n})["result"] for n in (0, 200_000_000, 0)]
    assert pids[0] == pids[1] != pids[2]


@pytest.mark.parametrize("kind", ["progress", "output"])
def test_coalesced_reports_keep_the_idle_timeout_away(service, kind):
    assert status(service.http.run("/trickle", {"kind": kind})) == "Completed"


def test_while_the_broker_is_away_checkpoints_wait_and_no_output_is_lost(service):
    http, folder, broker = service.http, service.folder, service.part("broker")
    actions = [http.submit("/stream", {"name": name}) for name in "ab"]
    actions.append(http.submit("/save", {"megabytes": 6}))
    for action in actions:
        http.active(action)
    broker.send_signal(signal.SIGSTOP)
    (folder / "go").touch()
    wait_until(lambda: all((folder / n).exists() for n in ("streamed-a", "streamed-b", "wrote-2")))
    early = [name for name in ("saved", "wrote-3") if (folder / name).exists()]
    broker.kill()
    assert not early
    for action in actions:
        assert http.finished(action)["execution"]["attempt"] == 1
        batches = [data["chunks"] for _, kind, data in http.events(action) if kind == "output"]
        assert [number for batch in batches for number, _ in batch] == list(range(6))


def test_a_cancel_ends_the_wait_for_the_broker():
    cancellation = Cancellation()
    Timer(0.05, cancellation.request).start()
    with pytest.raises(Canceled):
        cancellation.wait_for(Future())
