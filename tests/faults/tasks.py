"""The handlers that the fault tests run."""

import asyncio
import ctypes
import os
import signal
import sys
import threading
import time
from pathlib import Path

from actiond import Context, Defer, action


def note(name, line):
    with open(f"{name}.journal", "a") as journal:
        print(line, file=journal)


def is_released(name):
    return Path(f"{name}.go").exists()


def hold(name):
    """Record this process, then run until released, ignoring any cancel."""
    note(name, os.getpid())
    while not is_released(name):
        time.sleep(0.01)


@action(cancel_grace=2)
def job(ctx: Context, name: str = "", seconds: float = 0, fails: bool = False):
    if name:
        hold(name)
    if seconds:
        ctx.sleep(seconds)
    if fails:
        raise ValueError("as asked")


@action()
def native(name: str):
    note(name, os.getpid())
    ctypes.PyDLL(None).system(f"until [ -e {name}.go ]; do sleep 0.1; done".encode())


@action(timeout=0.5, cancel_grace=0.1)
def overdue(name: str):
    note(name, os.getpid())
    ctypes.PyDLL(None).sleep(600)


@action()
def report(name: str, ctx: Context):
    hold(f"{name}-{ctx.attempt}")
    ctx.emit_event(f"attempt {ctx.attempt}")
    return ctx.attempt


@action(redeliveries=1)
async def shared(name: str, deadly: bool = False):
    note(name, os.getpid())
    while not is_released(name):
        await asyncio.sleep(0.01)
    if deadly:
        await asyncio.sleep(0.3)  # Other attempts in this process get time to start.
        os.kill(os.getpid(), signal.SIGKILL)


class Unspeakable(Exception):
    def __str__(self):
        raise RuntimeError


@action()
def misbehave(how: str):
    if how == "exit":
        sys.exit(3)
    if how == "unspeakable":
        raise Unspeakable
    if how == "surrogate":
        raise ValueError("a lone \ud800")
    return {"lock": threading.Lock(), "nan": float("nan")}[how]


@action(cancel_grace=60)
def untidy(name: str, ctx: Context):
    """Returns while its cancel callback is still at work."""
    called = threading.Event()

    def tidy():
        called.set()
        time.sleep(0.5)
        note(name, "tidied")

    ctx.on_cancel(tidy)
    note(name, os.getpid())
    called.wait()


@action(limit=1, redeliveries=0, cancel_grace=0.1)
def limited(name: str):
    hold(name)


@action(limit_per_key=1, redeliveries=0, cancel_grace=0.1)
def keyed(name: str):
    hold(name)


@action(retries=1, backoff=0.01)
def flaky(name: str, ctx: Context):
    hold(name)
    if ctx.attempt == 1:
        raise ValueError("the first attempt fails")


@action()
def fan_out(ctx: Context):
    if not ctx.after:
        children = [ctx.then({"@type": "JobAction", "fails": fails}) for fails in (False, True)]
        raise Defer(after=children)
    return [child["actionStatus"] for child in ctx.after]


@action()
def flood(name: str, events: int, size: int, ctx: Context):
    # A description's length is capped, so use a character that takes twelve bytes in JSON.
    padding = "🌊" * (size // 12)
    hold(name)
    for number in range(events):
        ctx.emit_event(f"{number} {padding}")
        ctx.checkpoint(number)  # This waits for the commit, so each event is sent alone.
