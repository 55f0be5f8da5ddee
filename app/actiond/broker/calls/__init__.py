"""The answers to gateways' calls, by subject."""

from actiond.broker.calls import access, actions, events, files, queues, schedules
from actiond.broker.calls.caller import HANDLERS, Caller

__all__ = ["HANDLERS", "Caller", "access", "actions", "events", "files", "queues", "schedules"]
