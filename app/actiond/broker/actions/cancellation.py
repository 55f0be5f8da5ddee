"""Cancels actions, and stops attempts.

A waiting action is canceled at once. A running one stays Active until its work has really stopped:

1. The broker stores the request, sets `kill_at`, and sends the worker `Stop`. A restarted broker
   therefore sends it again.
2. The worker may answer `Vetoed`, which withdraws the request, or end the attempt and report that.
3. If the attempt is still held at `kill_at`, the broker has the pool's supervisor kill the process.

A timeout, too much output and an invalid report stop an attempt in the same way, with no veto.
`outcomes.py` gives the action its status once the attempt has ended.
"""

from actiond.broker.actions.events import EventLog
from actiond.broker.actions.transitions import Transitions
from actiond.broker.peers.registry import LiveAttempt, WorkerRegistry
from actiond.broker.state import BrokerState
from actiond.model.action.lifecycle import STATUS, WAITING
from actiond.model.action.record import Record
from actiond.model.errors import RequestError
from actiond.wire.work import Stop, Vetoed


class Canceller:
    def __init__(
        self,
        state: BrokerState,
        registry: WorkerRegistry,
        transitions: Transitions,
        events: EventLog,
    ) -> None:
        self._state = state
        self._registry = registry
        self._transitions = transitions
        self._events = events

    def check_cancelable(self, record: Record) -> None:
        if record.phase in ("completed", "failed"):
            raise RequestError(409, f"too late to cancel: the action is {STATUS[record.phase]}")

    def cancel(self, record: Record, force: bool = False) -> None:
        if record.phase in WAITING:
            record.cancel_requested = True
            self._transitions.finish(record, "canceled")
        elif record.attempt_state and (force or not record.cancel_requested):
            if not record.cancel_requested:
                record.cancel_requested = True
                record.cancel_refused = None
                self._events.emit_status(record)
            record.attempt_state.forced |= force
            self.request_stop(self._registry.attempts[record.attempt_state.token])

    def request_stop(self, attempt: LiveAttempt) -> None:
        """Ask the attempt to end, and set the time at which its process is killed."""
        record, state = attempt.record, attempt.state
        record.stop_requests += 1
        grace = 0 if state.forced else self._state.policy(record).cancel_grace
        kill_at = self._state.clock.now + grace
        state.kill_at = min(state.kill_at or kill_at, kill_at)
        self._state.store.actions.save(record)
        self.send_stop(attempt)
        if record.phase == "assigned":
            attempt.revoke()
        self.kill_if_due(attempt)

    def send_stop(self, attempt: LiveAttempt) -> None:
        state = attempt.state
        if state.kill_at is not None:
            vetoable = not (state.forced or state.stop_reason)
            attempt.worker.send(
                Stop(state.token, attempt.record.stop_requests, vetoable, state.stop_reason)
            )

    def vetoed(self, attempt: LiveAttempt, veto: Vetoed) -> None:
        record, state = attempt.record, attempt.state
        if not record.cancel_requested or state.forced or state.stop_reason:
            return
        # A veto loses to a later request, and to a kill that is already on its way.
        if veto.request == record.stop_requests and not attempt.worker.kill_requested:
            record.cancel_requested = False
            record.cancel_refused = veto.reason
            state.kill_at = None
            self._events.emit_status(record)

    def kill_if_due(self, attempt: LiveAttempt) -> None:
        state = attempt.state
        if state.kill_at is None or state.kill_at > self._state.clock.now:
            return
        # Revoking stops a prefetched action. A kill would harm the action running ahead of it.
        if attempt.record.phase == "active" or not state.prefetched:
            attempt.worker.kill()
