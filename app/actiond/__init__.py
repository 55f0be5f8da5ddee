"""Typed Python functions as a durable HTTP job service."""

from importlib import import_module
from typing import TYPE_CHECKING

# Loaded on first use, so that the parts which run no handler do not pay for pydantic.
_MODULES = {
    "Abort": "sdk.errors",
    "ActionCanceled": "client.errors",
    "ActionFailed": "client.errors",
    "AsyncClient": "client.aio",
    "AsyncContext": "sdk.context",
    "AsyncHandle": "client.aio",
    "AsyncWorker": "sdk.worker",
    "Canceled": "sdk.errors",
    "Client": "client.sync",
    "ClientError": "client.errors",
    "Context": "sdk.context",
    "Defer": "sdk.errors",
    "File": "sdk.files",
    "Handle": "client.sync",
    "MediaObject": "sdk.files",
    "ProgressEvent": "sdk.progress",
    "ServiceError": "client.errors",
    "ServiceUnreachable": "client.errors",
    "Worker": "sdk.worker",
    "action": "sdk.decorator",
}

__all__ = [
    "Abort",
    "ActionCanceled",
    "ActionFailed",
    "AsyncClient",
    "AsyncContext",
    "AsyncHandle",
    "AsyncWorker",
    "Canceled",
    "Client",
    "ClientError",
    "Context",
    "Defer",
    "File",
    "Handle",
    "MediaObject",
    "ProgressEvent",
    "ServiceError",
    "ServiceUnreachable",
    "Worker",
    "action",
]

if TYPE_CHECKING:
    from actiond.client.aio import AsyncClient, AsyncHandle
    from actiond.client.errors import (
        ActionCanceled,
        ActionFailed,
        ClientError,
        ServiceError,
        ServiceUnreachable,
    )
    from actiond.client.sync import Client, Handle
    from actiond.sdk.context import AsyncContext, Context
    from actiond.sdk.decorator import action
    from actiond.sdk.errors import Abort, Canceled, Defer
    from actiond.sdk.files import File, MediaObject
    from actiond.sdk.progress import ProgressEvent
    from actiond.sdk.worker import AsyncWorker, Worker
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'actiond' has no attribute {name!r}")
        return getattr(import_module(f"actiond.{_MODULES[name]}"), name)
