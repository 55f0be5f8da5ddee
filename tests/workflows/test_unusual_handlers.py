"""Durable calls beside tasks, threads, decorators, deferrals and stops, on a real service."""

import json
import re
from pathlib import Path

import pytest

from tests.support.service import wait_until

FLOWS = Path(__file__).with_name("unusual_flows.py")


@pytest.fixture(scope="module")
def service(serve_for_module):
    return serve_for_module(FLOWS, "--workers", 1, "--max-result-size", 1_000_000)


@pytest.fixture
def http(service):
    return service.http


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log").touch()
    return tmp_path / "log"


def words(log):
    return log.read_text().split()


def result_of(action):
    assert action["actionStatus"] == "CompletedActionStatus", action.get("error")
    return action.get("result")


@pytest.mark.parametrize("how", ["wait", "retry", "defer"])
def test_unwinding_does_not_make_a_task_group_cancel_a_running_step(http, log, how):
    result_of(http.run("/beside-a-slow-step", {"log": str(log), "how": how}))
    assert words(log) == ["began", "ended"]


def test_of_two_steps_that_defer_together_each_gets_its_own_next_action(http):
    assert result_of(http.run("/two-deferrals")) == [2, 4]


def test_a_step_may_defer_after_unwinding_has_begun(http):
    assert result_of(http.run("/late-deferral")) == "kept"


def test_a_task_that_was_unwound_and_never_awaited_logs_no_error(service, http):
    result_of(http.run("/abandons-a-task"))
    http.run("/collect-garbage")
    assert "never retrieved" not in service.log


def test_no_step_runs_in_a_process_after_a_fatal_error_in_it(http):
    assert result_of(http.run("/broken-process")) is True


@pytest.mark.parametrize(
    ("path", "result"),
    [
        ("/with-time-limits", ["TimeoutError", 4]),
        ("/passed-on", 4),
        ("/own-loop", 4),
        ("/own-thread", 4),
    ],
)
def test_calls_work_under_wait_for_and_decorators(http, path, result):
    assert result_of(http.run(path)) == result


def test_threads_of_a_def_handler_may_make_calls(http, log):
    done = http.run("/in-threads", {"log": str(log)})
    assert (result_of(done), done["execution"]["nextCount"]) == ([0, 2, 4, 6], 4)
    assert sorted(words(log)) == list("0123")


def test_a_handler_that_swallows_the_unwinding_still_waits(http, log):
    assert result_of(http.run("/swallows", {"log": str(log)})) == "whole"
    assert words(log) == ["step"]


def test_the_state_and_after_of_a_deferral_outlast_replays(http):
    assert result_of(http.run("/remembers")) == ["kept", [6]]


def test_a_file_saved_in_a_step_is_there_on_replay(http):
    assert result_of(http.run("/saves")) == "saved"


def test_steps_that_run_together_may_each_queue_large_next_actions(http):
    done = http.run("/large-thens")
    assert (result_of(done), done["execution"]["nextCount"]) == (None, 20)


def test_a_result_past_the_limit_fails_its_step_with_no_retry(http, log):
    assert "--max-result-size" in http.run("/too-large", {"log": str(log)})["error"]["description"]
    assert words(log) == ["large"]


def test_ten_thousand_calls_are_replayed_and_one_more_is_refused(http, log):
    error = http.run("/many-calls", {"log": str(log)})["error"]
    assert error["name"] == "TooManySteps"
    assert "'one-more' is past the limit of 10000" in error["description"]
    assert words(log) == ["all"]


STOPS = [(path, at) for path in ("/stoppable", "/async-stoppable") for at in ("step", "finally")]


@pytest.mark.parametrize(("path", "where"), [*STOPS, ("/async-stoppable", "child")])
def test_a_cancel_at_any_moment_runs_no_further_step(http, log, path, where):
    action = http.submit(path, {"log": str(log), "where": where})
    wait_until(lambda: words(log))
    http.post(action["execution"]["url"] + "/cancel")
    assert http.finished(action)["actionStatus"] == "CanceledActionStatus"
    assert words(log) == ["paused"]


@pytest.mark.parametrize(("path", "where"), STOPS)
def test_a_timeout_at_any_moment_runs_no_further_step(http, log, path, where):
    failed = http.run(path, {"log": str(log), "where": where, "dispatch": {"timeout": 0.3}})
    assert failed["error"]["name"] == "Timeout"
    assert words(log) == ["paused"]


def test_a_slow_step_shows_as_begun_and_a_replay_shows_nothing(http, log):
    action = http.submit("/slow-step", {"log": str(log)})
    http.until(action, lambda kind, data: kind == "progress" and data["name"] == "slow")
    log.write_text("go")
    assert http.finished(action)["execution"]["attempt"] == 2
    events = [data for _, kind, data in http.events(action) if kind == "progress"]
    shown = [(event["name"], "endDate" in event) for event in events]
    assert shown[-3:] == [("slow", False), ("slow", True), ("replay", True)]
    assert shown.count(("quick", True)) == 1


def test_waiting_workflows_hold_no_thread(http):
    before = result_of(http.run("/collect-garbage"))
    for action in [http.submit("/long-wait") for _ in range(20)]:
        http.until(action, lambda _, now: now.get("execution", {}).get("waitingFor") == "time")
    assert result_of(http.run("/collect-garbage")) <= before + 4  # Its concurrency is 4.


def test_one_trace_has_every_replay_and_child(serve):
    service = serve(FLOWS, "--workers", 1, env={"OTEL_TRACES_EXPORTER": "console"})
    http = service.http
    for child in http.run("/traced")["execution"]["next"]:
        http.finished(http.get(f"/actions/{child}").json())
    service.stop()
    spans = [json.loads(text) for text in re.findall(r"^\{$.*?^\}$", service.log, re.M | re.S)]
    attempts = [span["context"]["span_id"] for span in spans if span["name"] == "TracedAction"]
    assert [span["parent_id"] for span in spans if span["name"] == "DoubleAction"] == attempts
    assert len(attempts) == 3
    assert len({span["context"]["trace_id"] for span in spans}) == 1


@pytest.mark.parametrize(("fails", "last"), [(False, "completed"), (True, "StepFailed")])
def test_a_wait_or_a_retried_step_runs_no_hook_of_an_outcome(http, log, fails, last):
    http.run("/hooked", {"log": str(log), "fails": fails})
    assert words(log) == ["active", "active", "step", "active", "step", last]
