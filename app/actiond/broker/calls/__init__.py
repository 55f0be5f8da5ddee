"""The answers to gateways' calls, by subject."""

from actiond.broker.calls import access, actions, events, files, queues, schedules
from actiond.broker.calls.context import HANDLERS, CallContext

__all__ = ["HANDLERS", "CallContext", "access", "actions", "events", "files", "queues", "schedules"]
