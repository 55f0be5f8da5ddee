"""Async handlers that share a process, and harm it in different ways."""

import asyncio
import contextlib
import os
import signal
import time

from actiond import action


def note(name, line):
    with open(f"{name}.journal", "a") as journal:
        print(line, file=journal)


async def hold(name):
    note(name, os.getpid())
    while not os.path.exists(f"{name}.go"):
        await asyncio.sleep(0.05)


@action(concurrency=100)
async def polite(name: str):
    await hold(name)


@action(concurrency=100, redeliveries=0)
async def charge(name: str):
    await hold(name)


@action(concurrency=100)
async def stubborn(name: str, blocks: bool = False):
    note(name, os.getpid())
    while True:
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.sleep(600)
        note(name, "ignored the stop")
        if blocks:
            time.sleep(600)


@action(concurrency=100)
async def brief(seconds: float, kills: bool = False):
    await asyncio.sleep(seconds)
    if kills:
        os.kill(os.getpid(), signal.SIGKILL)
