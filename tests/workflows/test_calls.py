"""Steps, children and waits, on a real service whose pool has one process."""

from pathlib import Path

import pytest

from tests.support.service import wait_until


@pytest.fixture(scope="module")
def service(serve_for_module):
    return serve_for_module(Path(__file__).with_name("flows.py"), "--workers", 1)


@pytest.fixture
def http(service):
    return service.http


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log").touch()
    return tmp_path / "log"


def words(log):
    return log.read_text().split()


def retried(http, action):
    return http.finished(http.post(action["execution"]["url"] + "/retry").json())


def test_a_replay_repeats_only_the_code_outside_the_calls(http, log):
    done = http.run("/everything", {"log": str(log)})
    assert done["result"] == [1, 8, [0, 2, 4], 1]
    assert words(log) == ["top", "first", "top", "top", "top", "last"]
    assert done["execution"]["nextCount"] == 4


def test_a_result_has_its_annotated_type_the_first_time_and_on_replay(http, log):
    assert http.run("/typed", {"log": str(log)})["result"] == ["receipt.txt: PAID"]
    assert words(log) == ["Decimal('0.10'),4242-4242,paid"] * 2


def test_each_step_has_its_own_retries_and_idempotency_key(http, log):
    assert http.run("/flaky", {"log": str(log), "failures": 2})["result"] == ["a", "b"]
    keys = [word.split(":") for word in words(log) if word.startswith("key")]
    assert [word for _, word, _ in keys] == list("aaabbb")
    assert len({key for _, _, key in keys}) == len({(word, key) for _, word, key in keys}) == 2


def test_a_step_out_of_retries_fails_the_action_with_its_own_error(http, log):
    error = http.run("/flaky", {"log": str(log), "failures": 3})["error"]
    assert (error["name"], error["description"]) == ("ConnectionError", "no route")
    assert "in attempt" in error["stack"]
    assert words(log).count("a") == 3


def test_a_retry_runs_the_failed_step_again_and_keeps_the_others(http, log):
    failed = http.run("/undoing", {"log": str(log), "undo": False})
    assert retried(http, failed)["result"] == "shipped"
    assert words(log) == ["charge", "ship", "ship"]


def test_a_retry_keeps_a_failure_that_the_handler_acted_on(http, log):
    failed = http.run("/undoing", {"log": str(log), "undo": True})
    assert retried(http, failed)["error"]["description"] == "no stock"
    assert words(log) == ["charge", "ship", "refund"]


def test_a_failed_child_is_retried_only_through_its_parent(http, log):
    failed = http.run("/gathering", {"log": str(log)})
    assert failed["error"]["description"] == "not yet"
    assert http.post(f"/actions/{failed['execution']['next'][1]}/retry").status_code == 409
    assert retried(http, failed)["result"] == ["good", "bad"]
    assert words(log) == ["good", "bad", "bad"]


def test_gather_can_return_its_failures(http):
    failure = {"@type": "Error", "name": "Abort", "description": "-1 is negative"}
    assert http.run("/mixed")["result"] == [2, failure]


@pytest.mark.parametrize("count", [0, 1500])
def test_a_gather_of_any_width_returns_every_result(http, count):
    assert http.run("/wide", {"count": count})["result"] == count * (count - 1)


def test_a_history_of_several_pages_is_replayed_whole(http):
    assert http.run("/long-history")["result"] == 800_000


@pytest.mark.parametrize(
    ("how", "name", "message"),
    [
        ("twice", "InvalidStep", 'f"send-{user.id}"'),
        ("nested", "InvalidStep", "'inner' is inside the step 'outer'"),
        ("kind", "InvalidStep", "'x' was stored by ctx.wait, and is now ctx.step"),
        ("type", "InvalidStep", "the stored result of 'x' no longer fits"),
        ("untyped", "InvalidResult", "annotate"),
    ],
)
def test_a_misused_call_fails_the_action_with_no_retry(http, how, name, message):
    failed = http.run("/misuse", {"how": how})
    assert failed["error"]["name"] == name
    assert message in failed["error"]["description"]
    assert failed["execution"]["attempt"] == (2 if how in ("kind", "type") else 1)


def test_next_actions_are_queued_with_their_step_or_the_last_attempt(http, log):
    done = http.run("/deferring", {"log": str(log)})
    assert (done["result"], done["execution"]["nextCount"]) == (2, 3)
    wait_until(lambda: sorted(words(log)) == ["inside1", "inside2", "outside3"])


def test_redeliveries_start_again_at_each_stored_step(http, log):
    assert http.run("/crashing", {"log": str(log)})["result"] == 3


def test_a_wait_in_one_task_does_not_hold_up_the_others(http, log):
    started = http.submit("/branches", {"log": str(log)})
    waiting = http.until(
        started, lambda _, now: now.get("execution", {}).get("waitingFor") == "time"
    )
    assert words(log) == ["one", "two"]
    [child] = http.current(waiting)["execution"]["next"]
    assert http.get(f"/actions/{child}").json()["result"] == 2


def test_a_child_can_win_a_race_with_a_wait(http):
    assert http.run("/race")["result"] == 42


def test_an_async_workflow_stays_in_place_for_quick_children(http):
    done = http.run("/chain", {"count": 30})
    assert done["result"] == 30 * 29
    assert done["execution"]["attempt"] < 30


def test_a_cancel_reaches_the_children_and_runs_no_further_step(http, log):
    parent = http.submit("/waits-for-idle", {"log": str(log)})
    waiting = http.until(
        parent, lambda _, now: now.get("execution", {}).get("waitingFor") == "actions"
    )
    child = http.active(http.get(f"/actions/{waiting['execution']['next'][0]}").json())
    http.post(parent["execution"]["url"] + "/cancel")
    assert http.finished(child)["actionStatus"] == "CanceledActionStatus"
    assert words(log) == []
