"""A workflow that began on one version of the code finishes on another."""

from tests.support.service import wait_until

SHARED = """
import asyncio
from actiond import AsyncContext, Context, action

def work(log: str, word: str) -> str:
    with open(log, "a") as file:
        file.write(word + "\\n")
    return f"{word} by {VERSION}"

@action()
def child(log: str) -> str:
    return work(log, "child")
"""
OLD = """
VERSION = "old"

@action()
def order(ctx: Context, log: str) -> list[str]:
    for word in ("reserve", "removed", "charge"):
        ctx.step(word, work, log, word)
    ctx.call("child", child, log=log)
    return [ctx.ask("kept", str)]

@action()
async def gated(ctx: AsyncContext) -> str:
    await asyncio.gather(ctx.ask("removed", str), ctx.wait("year", 3e7), ctx.ask("kept", str))
    return "old"
"""
NEW = """
VERSION = "new"

@action()
def order(ctx: Context, log: str) -> list[str]:
    results = [ctx.call("child", child, log=log)]
    results += [ctx.step(word, work, log, word) for word in ("charge", "added", "reserve")]
    return [*results, ctx.ask("kept", str)]

@action()
async def gated(ctx: AsyncContext) -> str:
    return await ctx.ask("kept", str) + await ctx.ask("added", str)
"""


def test_a_deploy_may_add_remove_and_reorder_calls(serve, tmp_path):
    def questions(action):
        execution = http.current(action)["execution"]
        is_waiting = execution.get("waitingFor") == "answer"
        return is_waiting and [question["name"] for question in execution["questions"]]

    def answer(action, name, text):
        assert http.post(f"{action['execution']['url']}/answers/{name}", json=text).is_success

    tasks, log = tmp_path / "tasks.py", tmp_path / "log"
    tasks.write_text(SHARED + OLD)
    service = serve(tasks, "--workers", 1)
    http = service.http
    order, gated = http.submit("/order", {"log": str(log)}), http.submit("/gated")
    wait_until(lambda: questions(order) == ["kept"] and questions(gated) == ["removed", "kept"])
    service.stop()
    tasks.write_text(SHARED + NEW)
    service.start()

    answer(order, "kept", "yes")
    results = ["child by old", "charge by old", "added by new", "reserve by old", "yes"]
    assert http.finished(order)["result"] == results
    assert log.read_text().split() == ["reserve", "removed", "charge", "child", "added"]

    answer(gated, "kept", "a")
    wait_until(lambda: questions(gated) == ["added"])
    answer(gated, "added", "b")
    assert http.finished(gated)["result"] == "ab"
    steps = http.get(gated["execution"]["url"] + "/steps").json()["itemListElement"]
    canceled = [step["name"] for step in steps if step["status"] == "CanceledActionStatus"]
    assert canceled == ["removed", "year"]
