"""Handlers that mark their steps with files, and wait for files."""

import os
from pathlib import Path

from actiond import AsyncContext, Context, action

leaked = []


@action()
def identify(leak: int = 0):
    leaked.append(b"x" * leak)
    return os.getpid()


@action()
def hold(ctx: Context):
    Path(f"place-{os.environ['ACTIOND_WORKER_INDEX']}").touch()
    while not Path("release").exists():
        ctx.sleep(0.01)


@action(concurrency=9)
def save(ctx: Context, megabytes: int = 0):
    while not Path("go").exists():
        ctx.sleep(0.01)
    for number in range(megabytes):
        ctx.output([number, "x" * 2**20])
        Path(f"wrote-{number}").touch()
    ctx.checkpoint(1)
    Path("saved").touch()


@action()
async def stream(ctx: AsyncContext, name: str):
    while not Path("go").exists():
        await ctx.sleep(0.01)
    for number in range(6):
        ctx.output([number, "x" * 2**20])
    Path(f"streamed-{name}").touch()
    await ctx.checkpoint(1)
    Path("saved").touch()


@action(idle_timeout=0.6)
def trickle(ctx: Context, kind: str):
    for step in range(120):
        ctx.sleep(0.01)
        getattr(ctx, kind)(step / 2)
