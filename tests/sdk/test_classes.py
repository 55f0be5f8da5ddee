import asyncio

import pytest

from actiond import AsyncWorker, Worker, action
from actiond.testing import run


class Traced(Worker):
    template = {"@type": "ReviewAction", "object-input": "required"}

    def __init__(self, breaks=None, handle=lambda action: {**action, "result": 1}):
        self.calls = []
        self.breaks = breaks
        self.handle = handle

    def note(self, name):
        self.calls.append(name)
        if name == self.breaks:
            raise RuntimeError(name)

    def setup(self):
        self.note("setup")

    def on_active(self, action):
        self.note("on_active")

    def handle_action(self, action, ctx):
        self.note("handle_action")
        return self.handle(action)

    def on_completed(self, action):
        self.note("on_completed")

    def on_failed(self, error, action):
        self.failure = error, action
        self.note("on_failed")

    def handle_exit(self, error):
        self.exit_error = error
        self.note("handle_exit")


def statuses(done):
    return [data["actionStatus"].removesuffix("ActionStatus") for _, data in done.events]


@pytest.mark.parametrize(
    ("breaks", "calls", "seen"),
    [
        (None, "on_active handle_action on_completed", "Active Completed"),
        ("on_active", "on_active on_failed", "Failed"),
        ("handle_action", "on_active handle_action on_failed", "Active Failed"),
        ("on_completed", "on_active handle_action on_completed on_failed", "Active Failed"),
    ],
)
def test_hooks_run_in_order(breaks, calls, seen):
    worker = Traced(breaks)
    done = run(worker, {"object": "a"})
    assert worker.calls == ["setup", *calls.split(), "handle_exit"]
    assert statuses(done) == ["Potential", *seen.split()]
    assert worker.exit_error is None


def test_on_failed_gets_the_handled_action():
    worker = Traced("on_completed")
    run(worker, {"object": "a"})
    error, handled = worker.failure
    assert (str(error), handled["result"]) == ("on_completed", 1)


def test_a_raising_on_failed_hides_no_error_and_may_end_the_process():
    class Broken(Traced):
        def on_failed(self, error, action):
            fatal = OSError("the device is gone")
            fatal.code = -1
            raise fatal

    worker = Broken("handle_action")
    assert run(worker, {"object": "a"}).action["error"]["description"] == "handle_action"
    assert str(worker.exit_error) == "the device is gone"


def test_a_handler_cannot_change_what_is_not_its_own():
    def tamper(action):
        action["agent"]["name"] = "eve"
        forged = dict.fromkeys(["@id", "@type", "dispatch", "execution", "error"], "forged")
        return action | forged | {"startTime": "forged", "endTime": "forged", "object": "b"}

    sent = {"object": "a", "agent": {"name": "ada"}, "startTime": "2020-01-01T00:00:00Z"}
    done = run(Traced(handle=tamper), sent).action
    assert "forged" not in str(done)
    assert (done["agent"], done["startTime"]) == (sent["agent"], sent["startTime"])
    assert done["object"] == "b"


def test_returning_none_leaves_the_action_as_it_was():
    done = run(Traced(handle=lambda action: action.clear()), {"object": "a"}).action
    assert (done["actionStatus"], done["object"]) == ("CompletedActionStatus", "a")


def test_returning_a_failed_action_is_an_abort():
    failed = {"actionStatus": "FailedActionStatus", "error": {"description": "no", "errorCode": 7}}
    error = run(Traced(handle=lambda action: action | failed), {"object": "a"}).action["error"]
    assert (error["name"], error["description"], error["errorCode"]) == ("Abort", "no", 7)


def test_returning_a_bare_result_says_what_to_return():
    error = run(Traced(handle=lambda _: [1]), {"object": "a"}).action["error"]
    assert "returned a list" in error["description"]


def test_a_missing_required_output_is_named():
    class Forgetful(Traced):
        template = {"@type": "BuyAction", "result": {"orderNumber-output": "required"}}

    done = run(Forgetful(handle=lambda action: {**action, "result": {}})).action
    assert "orderNumber" in done["error"]["description"]


def test_decorated_methods_share_one_setup():
    class Maths(Worker):
        def setup(self):
            self.factor = 3

        @action()
        def scale(self, number: int) -> int:
            return number * self.factor

        @action()
        async def shift(self, number: int) -> int:
            return number + self.factor

    assert run(Maths, {"@type": "ScaleAction", "number": 2}).action["result"] == 6
    assert run(Maths().shift, {"number": 2}).action["result"] == 5


def test_an_async_workers_hooks_share_one_loop():
    loops = []

    class Fetcher(AsyncWorker):
        template = {"@type": "FetchAction"}

        async def note(self, *_):
            await asyncio.sleep(0)
            loops.append(asyncio.get_running_loop())

        setup = on_active = handle_action = on_completed = handle_exit = note

    assert run(Fetcher).action["actionStatus"] == "CompletedActionStatus"
    assert loops == [loops[0]] * 5
