from tests.pool.talk import cancel, release, start, status, told
from tests.support.service import is_running, wait_until


def test_a_plain_handler_runs_on_the_main_thread_and_its_log_names_the_action(service):
    done = service.http.run("/echo", {"text": "hi"})
    assert (done["result"]["text"], done["result"]["main"]) == ("hi", "MainThread")
    line = next(each for each in reversed(service.log.splitlines()) if "echoing" in each)
    assert done["execution"]["id"] in line


def test_files_go_in_and_come_out(service):
    done = service.http.run("/shout", files={"object": ("quiet.txt", b"hello")})
    assert service.http.get(done["result"]["contentUrl"]).text == "HELLO"


def test_a_next_action_runs_under_the_id_that_then_returned(service):
    iri = service.http.run("/chain")["result"]
    (child,) = service.http.get("/actions", params={"id": iri}).json()["itemListElement"]
    assert service.http.finished(child)["result"]["text"] == "next"


def test_a_held_percent_arrives_while_the_handler_is_silent(service):
    action, _ = start(service, "/gated", "silent")
    wait_until(lambda: service.http.current(action)["execution"].get("progress") == 20)
    release(service, "silent")
    assert status(service.http.finished(action)) == "Completed"


def test_sys_exit_in_a_task_fails_its_action_alone(service):
    neighbour, facts = start(service, "/awaiting", "bystander")
    assert "sys.exit(2)" in service.http.run("/leave")["error"]["description"]
    assert cancel(service, neighbour) == "Canceled"
    assert is_running(facts["pid"])


def test_concurrency_bounds_what_runs_at_once(service):
    running = [start(service, "/threaded", f"slot-{number}")[0] for number in range(3)]
    fourth = service.http.submit("/threaded", {"name": "slot-3"})
    assert status(service.http.current(fourth)) == "Potential"
    cancel(service, running.pop())
    told(service, "slot-3")
    assert [cancel(service, each) for each in [*running, fourth]] == ["Canceled"] * 3


def test_a_negative_code_replaces_the_process_after_handle_exit(service):
    error = service.http.run("/wreck")["error"]
    pid = int(error["description"].split()[-1])
    assert error["errorCode"] == -5
    assert told(service, f"exit-{pid}") == error["description"]
    assert service.http.run("/echo")["result"]["pid"] != pid
    assert not is_running(pid)


def test_an_action_is_redelivered_after_its_worker_dies(service):
    assert service.http.run("/crash", {"times": 1})["result"] == 2


def test_an_action_that_always_kills_its_worker_harms_no_other(service):
    echoes = [{"@type": "EchoAction"}] * 30
    batch = service.http.submit(
        "/actions", [*echoes, {"@type": "CrashAction", "times": 9}, *echoes]
    )
    done = [service.http.finished(action) for action in batch]
    error = done.pop(30)["error"]
    assert error["name"] == "WorkerLost" and "SIGKILL" in error["description"]
    assert {status(action) for action in done} == {"Completed"}


def test_a_handler_may_use_process_pools(service):
    assert service.http.run("/parallel")["result"] == [[1, 2], [1, 2]]


def test_every_async_attempt_can_hold_a_thread_at_once(service):
    http = service.http
    actions = http.submit("/actions", [{"@type": "MeetAction"}] * 40)
    assert {http.finished(each)["actionStatus"] for each in actions} == {"CompletedActionStatus"}
