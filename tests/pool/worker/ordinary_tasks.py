"""Handlers that use the process as ordinary Python programs do."""

import asyncio
import multiprocessing
import os
import sys
import time
from pathlib import Path

from actiond import Abort, AsyncContext, Context, Defer, Worker, action


@action
def move(ctx: Context, to: str | None = None) -> Path:
    os.chdir(to or ctx.scratch)
    (ctx.scratch / "made.txt").write_text("made")
    return Path(os.path.relpath(ctx.scratch / "made.txt"))


@action
async def move_async(ctx: AsyncContext) -> None:
    os.chdir(ctx.scratch)


@action
async def stay(ctx: AsyncContext) -> None:
    await ctx.sleep(100)


@action
async def where() -> str:
    return os.getcwd()


@action
def spoil_loop(how: str) -> None:
    if how == "run":
        asyncio.run(asyncio.sleep(0))
    else:
        asyncio.get_event_loop().close()


@action
def use_loop() -> int:
    return asyncio.get_event_loop().run_until_complete(asyncio.sleep(0, 7))


def fork_and_wait(how, scratch):
    if (pid := os.fork()) == 0:
        if how == "raise":
            raise ValueError("in the child")
        if how == "return":
            return None
        sys.exit({"exit": 3, "message": "no good"}[how])
    return [os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), scratch.exists()]


@action(timeout=10, cancel_grace=0)
def fork(how: str, ctx: Context) -> list | None:
    return fork_and_wait(how, ctx.scratch)


@action(timeout=10, cancel_grace=0)
async def fork_async(how: str, ctx: AsyncContext) -> list | None:
    return fork_and_wait(how, ctx.scratch)


@action
def terminate_at_once() -> list[int | None]:
    codes = []
    for _ in range(20):
        child = multiprocessing.get_context("fork").Process(target=time.sleep, args=[5])
        child.start()
        child.terminate()
        child.join()
        codes.append(child.exitcode)
        if child.exitcode == 0:
            break
    return codes


class Groups(Worker):
    @action(retries=1, backoff=0)
    async def group(self, errors: list[str], ctx: AsyncContext) -> str:
        known = {
            "abort": Abort("no stock", code=7),
            "defer": Defer(0, state="deferred"),
            "key": KeyError("sku"),
        }

        async def fail(name):
            raise known[name]

        if ctx.state is None:
            async with asyncio.TaskGroup(), asyncio.TaskGroup() as inner:
                for name in errors:
                    inner.create_task(fail(name))
        return ctx.state
