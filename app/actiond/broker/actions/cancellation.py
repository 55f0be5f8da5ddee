"""Cancels actions: at once if they wait, by asking and then killing if they run."""

from actiond.broker.ledger import Ledger
from actiond.broker.peers.registry import Attempt, Fleet
from actiond.model.action.lifecycle import STATUS, WAITING
from actiond.model.action.record import Record
from actiond.model.errors import RequestError
from actiond.wire.work import Recall, Stop, Vetoed


class Stopping:
    def __init__(self, ledger: Ledger, fleet: Fleet) -> None:
        self._ledger = ledger
        self._fleet = fleet

    def check_cancelable(self, record: Record) -> None:
        if record.phase in ("completed", "failed"):
            raise RequestError(409, f"too late to cancel: the action is {STATUS[record.phase]}")

    def cancel(self, record: Record, force: bool = False) -> None:
        if record.phase in WAITING:
            record.cancel_requested = True
            self._ledger.finish(record, "canceled")
        elif record.holder and (force or not record.cancel_requested):
            attempt = self._fleet.attempts[record.holder.token]
            if not record.cancel_requested:
                record.cancel_requested = True
                record.cancel_refused = None
                self._ledger.announce(record)
            attempt.holder.forced |= force
            self.ask(attempt)

    def ask(self, attempt: Attempt) -> None:
        """Ask the attempt to end, and set the time at which its process is killed."""
        record, holder = attempt.record, attempt.holder
        record.stop_requests += 1
        grace = 0 if holder.forced else self._ledger.policy(record).cancel_grace
        kill_at = self._ledger.clock.now + grace
        holder.kill_at = min(holder.kill_at or kill_at, kill_at)
        self._ledger.store.actions.save(record)
        self.send_request(attempt)
        if record.phase == "assigned":
            self.recall(attempt)
        self.kill_if_due(attempt)

    def send_request(self, attempt: Attempt) -> None:
        holder = attempt.holder
        if holder.kill_at is not None:
            vetoable = not (holder.forced or holder.timeout)
            attempt.worker.send(
                Stop(holder.token, attempt.record.stop_requests, vetoable, holder.timeout)
            )

    def recall(self, attempt: Attempt) -> None:
        """Take back all that its worker has not begun."""
        worker = attempt.worker
        if worker.recalled_through < attempt.holder.token:
            worker.recalled_through = max(worker.attempts)
            worker.pool.send(Recall(worker.id, worker.recalled_through))

    def vetoed(self, attempt: Attempt, veto: Vetoed) -> None:
        record, holder = attempt.record, attempt.holder
        if not record.cancel_requested or holder.forced or holder.timeout:
            return
        # A kill that is already on its way wins, and so does a later request.
        if veto.request == record.stop_requests and not attempt.worker.doomed:
            record.cancel_requested = False
            record.cancel_refused = veto.reason
            holder.kill_at = None
            self._ledger.announce(record)

    def kill_if_due(self, attempt: Attempt) -> None:
        holder = attempt.holder
        if holder.kill_at is None or holder.kill_at > self._ledger.clock.now:
            return
        # A reserved action that has not begun only needs recalling: the one ahead is innocent.
        if attempt.record.phase == "active" or not holder.reserved:
            self._fleet.kill(attempt.worker)
