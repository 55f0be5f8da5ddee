"""What a handler does to its process does not harm its own action or later ones."""

import signal
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def service(serve_for_module):
    return serve_for_module(Path(__file__).with_name("ordinary_tasks.py"), "--workers", 1)


@pytest.mark.parametrize("to", [None, "/"])
def test_chdir_lasts_until_the_result_is_stored_and_no_longer(service, to):
    moved = service.http.run("/move", {"to": to})
    assert service.http.get(moved["result"]["contentUrl"]).text == "made"
    assert service.http.run("/where", {}).get("result") == str(service.folder)


def test_a_busy_process_leaves_a_scratch_folder_before_it_is_removed(service):
    neighbour = service.http.submit("/stay", {})
    service.http.active(neighbour)
    service.http.run("/move-async", {})
    found = service.http.run("/where", {})
    service.http.post(neighbour["execution"]["url"] + "/cancel").raise_for_status()
    assert found.get("result") == str(service.folder)


@pytest.mark.parametrize("how", ["run", "close"])
def test_get_event_loop_works_whatever_an_earlier_action_did(service, how):
    assert "error" not in service.http.run("/spoil-loop", {"how": how})
    assert service.http.run("/use-loop", {}).get("result") == 7


def test_a_multiprocessing_child_dies_of_an_immediate_terminate(service):
    assert service.http.run("/terminate-at-once", {})["result"] == [-signal.SIGTERM] * 20


@pytest.mark.parametrize(
    ("errors", "name", "attempts"),
    [
        (["abort"], "Abort", 1),
        (["key"], "KeyError", 2),
        (["key", "defer", "abort"], "Abort", 1),
        (["defer", "key"], "KeyError", 2),
    ],
)
def test_an_error_in_a_task_group_fails_the_action_as_itself(service, errors, name, attempts):
    done = service.http.run("/group", {"errors": errors})
    assert (done["error"]["name"], done["execution"]["attempt"]) == (name, attempts)
    assert ("KeyError: 'sku'" in done["error"]["stack"]) == ("key" in errors)


def test_defer_in_a_task_group_defers(service):
    assert service.http.run("/group", {"errors": ["defer"]}).get("result") == "deferred"


@pytest.mark.parametrize("path", ["/fork", "/fork-async"])
@pytest.mark.parametrize(
    ("how", "status"), [("exit", 3), ("message", 1), ("raise", 1), ("return", 0)]
)
def test_a_forked_child_exits_and_leaves_the_scratch_folder(service, path, how, status):
    assert service.http.run(path, {"how": how}).get("result") == [status, True]
