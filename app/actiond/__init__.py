"""Typed Python functions as a durable HTTP job service."""

from importlib import import_module
from typing import TYPE_CHECKING

# Loaded on first use, so that the parts which run no handler do not pay for pydantic.
_MODULES = {
    "Abort": "errors",
    "AsyncContext": "context",
    "AsyncWorker": "worker",
    "Canceled": "errors",
    "Context": "context",
    "Defer": "deferral",
    "File": "files",
    "MediaObject": "files",
    "ProgressEvent": "progress",
    "Worker": "worker",
    "action": "decorator",
}

__all__ = [
    "Abort",
    "AsyncContext",
    "AsyncWorker",
    "Canceled",
    "Context",
    "Defer",
    "File",
    "MediaObject",
    "ProgressEvent",
    "Worker",
    "action",
]

if TYPE_CHECKING:
    from actiond.sdk.context import AsyncContext, Context
    from actiond.sdk.decorator import action
    from actiond.sdk.deferral import Defer
    from actiond.sdk.errors import Abort, Canceled
    from actiond.sdk.files import File, MediaObject
    from actiond.sdk.progress import ProgressEvent
    from actiond.sdk.worker import AsyncWorker, Worker
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'actiond' has no attribute {name!r}")
        return getattr(import_module(f"actiond.sdk.{_MODULES[name]}"), name)
