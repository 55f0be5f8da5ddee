"""The outcomes of prefetched actions survive when the next action hangs or crashes."""

from collections import Counter

import pytest

from tests.support.service import wait_until

TASKS = """
import ctypes, os
from actiond import action

RUNS = os.open("runs.txt", os.O_WRONLY | os.O_APPEND | os.O_CREAT)

@action(redeliveries=1)
def step(n: int, then: str = "return") -> int:
    os.write(RUNS, b"%d\\n" % n)
    if then == "crash":
        ctypes.PyDLL(None)._exit(1)
    if then == "crash once" and not os.path.exists(f"crashed-{n}"):
        os.mkdir(f"crashed-{n}")
        os._exit(1)
    if then == "hold the GIL":
        ctypes.PyDLL(None).sleep(600)
    return n
"""


@pytest.mark.parametrize("then", ["crash", "hold the GIL"])
def test_the_actions_ahead_complete_and_run_once(serve, tmp_path, then):
    (tmp_path / "tasks.py").write_text(TASKS)
    http = serve("tasks.py", "--workers", 1).http

    def submit(numbers, odd_one=None):
        batch = [{"@type": "StepAction", "n": n} for n in numbers]
        if odd_one:
            batch[odd_one]["then"] = then
        return http.submit("/actions", batch)

    http.finished(submit(range(200))[-1])  # The broker learns that the type is quick.
    actions = submit(range(200, 230), odd_one=3)
    assert [http.finished(action)["result"] for action in actions[:3]] == [200, 201, 202]
    if then == "hold the GIL":
        wait_until(lambda: http.current(actions[3])["actionStatus"] == "ActiveActionStatus")
        http.post(actions[3]["execution"]["url"] + "/cancel?force=true")
    assert http.finished(actions[-1])["result"] == 229
    runs = Counter(map(int, (tmp_path / "runs.txt").read_text().split()))
    assert runs == dict.fromkeys(range(230), 1) | {203: 2 if then == "crash" else 1}


@pytest.mark.parametrize("place", [0, 2], ids=["first", "last"])
def test_a_stuck_action_at_either_end_of_a_short_prefetch_shows_as_active(serve, tmp_path, place):
    (tmp_path / "tasks.py").write_text(TASKS)
    http = serve("tasks.py", "--workers", 1).http
    quick = [{"@type": "StepAction", "n": n} for n in range(203)]
    http.finished(http.submit("/actions", quick[:200])[-1])
    quick[200 + place]["then"] = "hold the GIL"
    actions = http.submit("/actions", quick[200:])
    stuck = actions.pop(place)
    wait_until(lambda: http.current(stuck)["actionStatus"] == "ActiveActionStatus")
    for ahead in actions[:place]:
        assert http.finished(ahead)["actionStatus"] == "CompletedActionStatus"
    http.post(stuck["execution"]["url"] + "/cancel?force=true")
    assert [http.finished(each)["result"] for each in actions] == [each["n"] for each in actions]
    assert sorted(map(int, (tmp_path / "runs.txt").read_text().split())) == list(range(203))


def test_outcomes_that_were_sent_just_before_a_crash_are_not_lost(serve, tmp_path):
    (tmp_path / "tasks.py").write_text(TASKS)
    http = serve("tasks.py", "--workers", 1).http
    expected = Counter()
    for place in (1, 6, 7, 10, 11):
        batch = [{"@type": "StepAction", "n": len(expected) + n} for n in range(112)]
        http.finished(http.submit("/actions", batch[:100])[-1])
        batch[100 + place]["then"] = "crash once"
        for action in http.submit("/actions", batch[100:]):
            http.finished(action)
        expected.update({each["n"]: 2 if "then" in each else 1 for each in batch})
    assert Counter(map(int, (tmp_path / "runs.txt").read_text().split())) == expected


def test_after_a_kill_of_everything_no_second_run_passes_for_a_first(serve, tmp_path):
    (tmp_path / "tasks.py").write_text(
        """
import os, signal
from actiond import Context, action

RUNS = os.open("runs.txt", os.O_WRONLY | os.O_APPEND | os.O_CREAT)

@action()
def step(ctx: Context, n: int) -> None:
    os.write(RUNS, b"%d:%d\\n" % (n, ctx.attempt))
    if n == 203 and not os.path.exists("frozen"):
        os.kill(os.getppid(), signal.SIGSTOP)  # The supervisor would report what has run.
        os.mkdir("frozen")
        os.kill(os.getpid(), signal.SIGSTOP)
"""
    )
    service = serve("tasks.py", "--workers", 1)
    batch = [{"@type": "StepAction", "n": n} for n in range(230)]
    service.http.finished(service.http.submit("/actions", batch[:200])[-1])
    actions = service.http.submit("/actions", batch[200:])
    wait_until((tmp_path / "frozen").exists)
    service.kill()
    service.start()
    for action in actions:
        service.http.finished(action)
    runs = Counter((tmp_path / "runs.txt").read_text().split())
    assert runs["203:2"] == 1 and set(runs.values()) == {1}
