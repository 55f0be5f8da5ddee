"""Finds the action that crashes a shared process, by splitting the suspects.

The actions that were running in a crashed process run again in smaller groups, until the one at
fault crashes alone. Only then can it fail. New work may share a process with such a group, and is
not suspected if that process crashes again. If the worker knew whose code it was running, that
action goes straight to running alone, which usually ends the search.
"""

import math
from dataclasses import dataclass

from actiond.broker.peers.registry import LiveAttempt, RemoteWorker
from actiond.broker.state import BrokerState
from actiond.model.action.record import Record


@dataclass(frozen=True)
class Crash:
    suspects: frozenset[int]  # their attempt tokens
    group_size: int  # This many may share a process from now on.
    executing: int
    was_alone: bool

    def max_suspects(self, token: int) -> int:
        return 1 if token == self.executing else self.group_size


def crash_of(running: list[LiveAttempt], executing: int) -> Crash:
    again = [attempt for attempt in running if attempt.record.max_suspects]
    suspects = frozenset(attempt.state.token for attempt in again or running)
    # Most first crashes have an outside cause, so they cost little. A second needs a quick search.
    size = math.ceil(len(suspects) / (4 if again else 2))
    return Crash(suspects | {executing}, size, executing, len(running) == 1)


def may_share(state: BrokerState, worker: RemoteWorker, record: Record) -> bool:
    """An action with `redeliveries=0` fails in any crash, so it never runs beside a suspect."""
    if not record.max_suspects:
        return not worker.suspects or state.policy(record).redeliveries > 0
    if record.max_suspects == 1:
        return not worker.attempts
    return len(worker.suspects) < min([record.max_suspects, *worker.suspects.values()]) and all(
        state.policy(attempt.record).redeliveries for attempt in worker.attempts.values()
    )
