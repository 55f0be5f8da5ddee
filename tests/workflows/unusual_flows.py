"""Workflows that mix their calls with tasks, threads, hooks, decorators and deferrals."""

import asyncio
import functools
import gc
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from actiond import Abort, AsyncContext, Context, Defer, StepFailed, Worker, action, prepare


def note(log: str, word: str) -> int:
    """Record a side effect, and return how often it has happened."""
    with open(log, "a") as file:
        file.write(word + "\n")
    return Path(log).read_text().split().count(word)


@action(concurrency=50)
def double(n: int) -> int:
    return 2 * n


@action(retries=1, backoff=0.01)
async def beside_a_slow_step(ctx: AsyncContext, log: str, how: str) -> None:
    async def slow() -> None:
        note(log, "began")
        await asyncio.sleep(0.4)
        note(log, "ended")

    def once() -> None:
        if ctx.attempt == 1:
            raise Defer(0.01) if how == "defer" else ConnectionError()

    async def quick_steps() -> None:
        await ctx.step("one", asyncio.sleep, 0.2)
        await ctx.step("two", int)

    async with asyncio.TaskGroup() as group:
        group.create_task(ctx.step("slow", slow))
        group.create_task(quick_steps())
        group.create_task(ctx.wait("wait", 0.02) if how == "wait" else ctx.step("once", once))


@action()
async def two_deferrals(ctx: AsyncContext) -> list[int]:
    async def poll(n: int) -> int:
        await asyncio.sleep(n / 50)
        if ctx.state != n:
            raise Defer(after=[ctx.then(prepare(double, n=n))], state=n)
        return ctx.after[0]["result"]

    return await asyncio.gather(*(ctx.step(f"poll-{n}", poll, n) for n in (1, 2)))


@action()
async def late_deferral(ctx: AsyncContext) -> object:
    async def poll() -> object:
        if ctx.attempt == 1:
            await asyncio.sleep(0.2)
            raise Defer(0.01, state="kept")
        return ctx.state

    return (await asyncio.gather(ctx.step("poll", poll), ctx.wait("wait", 0.01)))[0]


@action()
async def abandons_a_task(ctx: AsyncContext) -> None:
    tasks = [asyncio.create_task(ctx.wait(f"wait-{n}", n)) for n in (0.05, 600)]
    await tasks[0]


@action()
def collect_garbage() -> int:
    gc.collect()
    return threading.active_count()


@action()
def broken_process(ctx: Context) -> bool:
    def breaks() -> None:
        raise Abort("the GPU is lost", code=-1)

    before = ctx.step("before", os.getpid)
    with suppress(StepFailed):
        ctx.step("breaks", breaks)
    return ctx.step("after", os.getpid) != before


@action()
async def with_time_limits(ctx: AsyncContext) -> list[object]:
    async def too_slow() -> None:
        await asyncio.wait_for(asyncio.sleep(600), 0.01)

    [failed] = await asyncio.gather(ctx.step("slow", too_slow), return_exceptions=True)
    await asyncio.wait_for(ctx.wait("wait", 0.05), 600)
    return [failed.error["name"], await asyncio.wait_for(ctx.call("child", double, n=2), 600)]


@action()
def in_threads(ctx: Context, log: str) -> list[int]:
    def branch(n: int) -> int:
        ctx.step(f"step-{n}", note, log, str(n))
        return ctx.call(f"call-{n}", double, n=n)

    with ThreadPoolExecutor(4) as threads:
        return list(threads.map(branch, range(4)))


@action()
def swallows(ctx: Context, log: str) -> str:
    for call in (lambda: ctx.wait("wait", 0.01), lambda: ctx.step("step", note, log, "step")):
        with suppress(BaseException):
            call()
    if ctx.attempt == 1:
        raise Abort("this is ignored")
    return "whole"


def passing_on(handler):
    return functools.wraps(handler)(lambda **inputs: handler(**inputs))


def in_own_loop(handler):
    return functools.wraps(handler)(lambda **inputs: asyncio.run(handler(**inputs)))


def in_a_thread(handler):
    @functools.wraps(handler)
    async def wrapper(**inputs):
        return await asyncio.to_thread(handler, **inputs)

    return wrapper


async def three_calls(ctx: AsyncContext) -> int:
    n, _ = await asyncio.gather(ctx.step("step", lambda: 2), ctx.wait("wait", 0.05))
    return await ctx.call("child", double, n=n)


@action()
@passing_on
async def passed_on(ctx: AsyncContext) -> int:
    return await three_calls(ctx)


@action()
@in_own_loop
async def own_loop(ctx: AsyncContext) -> int:
    return await three_calls(ctx)


@action()
@in_a_thread
def own_thread(ctx: Context) -> int:
    ctx.wait("wait", 0.01)
    return ctx.call("child", double, n=ctx.step("step", lambda: 2))


@action()
def remembers(ctx: Context) -> list[object]:
    if ctx.state is None:
        raise Defer(after=[ctx.then(prepare(double, n=3))], state="kept")
    ctx.call("child", double, n=1)
    ctx.wait("wait", 0.01)
    return [ctx.state, [each["result"] for each in ctx.after]]


@action()
def saves(ctx: Context) -> str:
    def write() -> dict[str, object]:
        (path := ctx.scratch / "note.txt").write_text("saved")
        return ctx.save(path)

    media = ctx.step("write", write)
    ctx.wait("wait", 0.01)
    return ctx.fetch(media).path.read_text()


@action()
def sink(text: str) -> None:
    pass


@action()
async def large_thens(ctx: AsyncContext) -> None:
    def fan_out() -> None:
        for _ in range(10):
            ctx.then(prepare(sink, text="x" * 30_000))

    await asyncio.gather(ctx.step("a", fan_out), ctx.step("b", fan_out))
    await ctx.wait("wait", 0.01)


@action(retries=2)
def too_large(ctx: Context, log: str) -> None:
    ctx.step("large", lambda: "x" * 2_000_000 * note(log, "large"))


@action()
async def many_calls(ctx: AsyncContext, log: str) -> None:
    for start in range(0, 9_999, 1111):
        await asyncio.gather(*(ctx.step(f"step-{start + n}", int) for n in range(1111)))
    await ctx.wait("replay", 0.01)
    note(log, "all")
    await ctx.step("one-more", note, log, "one-more")


@action()
def stoppable(ctx: Context, log: str, where: str) -> None:
    def pause(at: str) -> None:
        if at == where and note(log, "paused") == 1:
            ctx.sleep(600)

    try:
        ctx.step("step", pause, "step")
        ctx.wait("wait", 600)
    except Exception:
        note(log, "caught")
    finally:
        pause("finally")
        ctx.step("after", note, log, "after")


@action(concurrency=50)
async def sleeper(ctx: AsyncContext, log: str, where: str) -> None:
    if where == "child":
        note(log, "paused")
    await ctx.sleep(600)


@action(concurrency=50)
async def async_stoppable(ctx: AsyncContext, log: str, where: str) -> None:
    async def pause(at: str) -> None:
        if at == where and note(log, "paused") == 1:
            await asyncio.sleep(600)

    try:
        await ctx.step("step", pause, "step")
        if where == "child":
            await ctx.call("child", sleeper, log=log, where=where)
        await ctx.wait("wait", 600)
    except Exception:
        note(log, "caught")
    finally:
        await pause("finally")
        await ctx.step("after", note, log, "after")


@action()
def slow_step(ctx: Context, log: str) -> None:
    def until_told() -> None:
        while not Path(log).read_text():
            time.sleep(0.02)

    ctx.step("quick", int)
    ctx.step("slow", until_told)
    ctx.wait("replay", 0)
    raise Defer(0) if ctx.attempt == 1 else Abort()


@action()
def traced(ctx: Context) -> None:
    ctx.call("child", double, n=1)
    ctx.gather("children", [prepare(double, n=2)])
    ctx.step("step", ctx.then, prepare(double, n=3))


@action(concurrency=4)
def long_wait(ctx: Context) -> None:
    ctx.wait("wait", 600)


class Hooked(Worker):
    template = {"@type": "HookedAction", "target": "/hooked"}
    retries, backoff = 1, 0.01

    def on_active(self, action):
        note(action["log"], "active")

    def handle_action(self, action, ctx):
        def flaky() -> None:
            if note(action["log"], "step") == 1 or action["fails"]:
                raise ConnectionError

        ctx.wait("wait", 0.01)
        ctx.step("step", flaky)

    def on_completed(self, action):
        note(action["log"], "completed")

    def on_failed(self, error, action):
        note(action["log"], type(error).__name__)
