"""One workflow pauses at each point, and then the worker, the broker or everything is killed."""

from collections import Counter
from pathlib import Path

import pytest

from tests.support.service import is_running, title, wait_until

POINTS = [
    *("start", "in-first", "after-step"),
    *("in-child", "unwinding-call", "after-call", "in-right", "after-gather", "after-wait"),
    *("in-notify", "unwinding-ask", "in-ask", "after-ask", "in-last", "end"),
]
ANSWERED_WHEN_ASKED = ("unwinding-ask", "after-ask", "in-last", "end")
WORK = ["first", "child", "left", "right", "notify", "last"]


@pytest.fixture(scope="module")
def service(serve_for_module):
    return serve_for_module(Path(__file__).with_name("parked_flows.py"), "--workers", 1)


class Flow:
    def __init__(self, http, folder, handler, point):
        self.http, self.point, self.folder = http, point, folder / f"{handler}-{point}"
        self.folder.mkdir()
        run = {"folder": str(self.folder), "point": point}
        self.action = http.submit(f"/{handler}", {"run": run})
        self.url = self.action["execution"]["url"]
        self.answered_early = False

    def steps(self):
        items = self.http.get(f"{self.url}/steps").json()["itemListElement"]
        return {item["name"]: item["status"].removesuffix("ActionStatus") for item in items}

    def answer(self):
        return self.http.post(f"{self.url}/answers/ask", json="yes").status_code

    def bring_to_its_point(self):
        if self.point in ANSWERED_WHEN_ASKED:
            if self.point == "unwinding-ask":
                self._wait_until_paused()
            wait_until(lambda: self.steps().get("ask (notify)") == "Completed")
            assert self.answer() == 200
        if self.point == "in-ask":
            wait_until(lambda: self._waiting_for() == "answer")
        elif self.point == "in-wait":
            wait_until(lambda: "wait" in self.steps())
        else:
            self._wait_until_paused()
        if self.point == "unwinding-call":
            wait_until(lambda: self.steps()["call"] == "Completed")
        elif self.point == "in-right":
            left = self.http.current(self.action)["execution"]["next"][1]
            self.http.finished(self.http.get(f"/actions/{left}").json())
        if self.point not in (*ANSWERED_WHEN_ASKED, "in-ask", "in-notify"):
            self.answered_early = self.answer() == 202

    def _waiting_for(self):
        return self.http.current(self.action)["execution"].get("waitingFor")

    def _wait_until_paused(self):
        wait_until((self.folder / "paused").exists, what=self.folder.name)


def kill(service, victim):
    if victim == "everything":
        service.kill()
        service.start()
    elif victim != "nothing":
        [process] = [p for p in service.processes() if title(p).startswith(f"actiond {victim}")]
        process.kill()
        wait_until(lambda: not is_running(process.pid))


@pytest.mark.parametrize("victim", ["nothing", "worker", "broker", "everything"])
def test_a_kill_at_any_point_repeats_only_the_work_that_it_interrupts(service, tmp_path, victim):
    http, flows = service.http, []
    for points in (POINTS, ["in-wait"]):  # The timed wait begins last, so that the kill is in it.
        batch = [Flow(http, tmp_path, h, p) for h in ("blocking", "awaiting") for p in points]
        for flow in batch:
            flow.bring_to_its_point()
        flows += batch

    kill(service, victim)
    (tmp_path / "go").touch()
    wait_until(lambda: http.answers("/readyz"))
    for flow in flows:
        if flow.point in ("in-ask", "in-notify"):
            wait_until(lambda: flow.steps()["ask (notify)"] == "Completed")  # noqa: B023
            assert flow.answer() == 200

    for flow in flows:
        done, where = http.finished(flow.action), flow.folder.name
        assert done.get("result") == ["first", "child", "left", "right", "yes", "last"], where
        assert done["execution"]["nextCount"] == 3, where
        expected = Counter(WORK)
        if victim in ("worker", "everything"):
            expected.update(word for word in WORK if flow.point == f"in-{word}")
        if flow.answered_early:
            del expected["notify"]  # A question that is answered as it opens needs no link.
        assert Counter((flow.folder / "log").read_text().split()) == expected, where
        assert set(flow.steps().values()) == {"Completed"}, where
