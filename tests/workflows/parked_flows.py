"""One workflow with all five calls, as `def` and `async def`, that pauses at a chosen point."""

import asyncio
import time
from pathlib import Path

from pydantic import BaseModel

from actiond import AsyncContext, Context, action, prepare

SLOTS = 100  # Every paused workflow and child needs one.


class Run(BaseModel):
    """The workflow pauses at `point` until a file named `go` appears beside its folder."""

    folder: str
    point: str

    def note(self, word: str) -> None:
        with Path(self.folder, "log").open("a") as log:
            log.write(word + "\n")

    def is_paused_at(self, point: str) -> bool:
        if point != self.point or Path(self.folder).with_name("go").exists():
            return False
        Path(self.folder, "paused").touch()
        return True

    def reach(self, point: str) -> None:
        while self.is_paused_at(point):
            time.sleep(0.05)

    async def reach_async(self, point: str) -> None:
        while self.is_paused_at(point):
            await asyncio.sleep(0.05)

    def work(self, word: str) -> str:
        self.note(word)
        self.reach(f"in-{word}")
        return word

    async def work_async(self, word: str) -> str:
        self.note(word)
        await self.reach_async(f"in-{word}")
        return word

    @property
    def seconds(self) -> float:
        return 1.5 if self.point == "in-wait" else 0.01


@action(concurrency=SLOTS)
def child(run: Run, word: str) -> str:
    while run.point == "unwinding-call" and not Path(run.folder, "paused").exists():
        time.sleep(0.05)
    return run.work(word)


@action(concurrency=SLOTS)
def blocking(ctx: Context, run: Run) -> list[str]:
    run.reach("start")
    results = [ctx.step("first", run.work, "first")]
    run.reach("after-step")
    try:
        results.append(ctx.call("call", child, run=run, word="child"))
    finally:
        run.reach("unwinding-call")
    run.reach("after-call")
    results += ctx.gather("gather", [prepare(child, run=run, word=w) for w in ("left", "right")])
    run.reach("after-gather")
    ctx.wait("wait", run.seconds)
    run.reach("after-wait")
    try:
        results.append(ctx.ask("ask", str, notify=lambda _: run.work("notify")))
    finally:
        run.reach("unwinding-ask")
    run.reach("after-ask")
    results.append(ctx.step("last", run.work, "last"))
    run.reach("end")
    return results


@action(concurrency=SLOTS)
async def awaiting(ctx: AsyncContext, run: Run) -> list[str]:
    await run.reach_async("start")
    results = [await ctx.step("first", run.work_async, "first")]
    await run.reach_async("after-step")
    try:
        results.append(await ctx.call("call", child, run=run, word="child"))
    finally:
        await run.reach_async("unwinding-call")
    await run.reach_async("after-call")
    pair = [prepare(child, run=run, word=word) for word in ("left", "right")]
    results += await ctx.gather("gather", pair)
    await run.reach_async("after-gather")
    await ctx.wait("wait", run.seconds)
    await run.reach_async("after-wait")
    try:
        results.append(await ctx.ask("ask", str, notify=lambda _: run.work_async("notify")))
    finally:
        await run.reach_async("unwinding-ask")
    await run.reach_async("after-ask")
    results.append(await ctx.step("last", run.work_async, "last"))
    await run.reach_async("end")
    return results
