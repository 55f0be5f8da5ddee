"""Decides what becomes of an action when an attempt ends, however it ends."""

from actiond.broker.dispatcher import begin
from actiond.broker.fleet import Attempt, Fleet
from actiond.broker.intake import Intake
from actiond.broker.ledger import Ledger
from actiond.broker.next_actions import queue_next_actions
from actiond.model.files import blobs_named_in
from actiond.model.lifecycle import Phase
from actiond.model.record import Record
from actiond.model.rendering import error_json
from actiond.wire.work import Ended


class Endings:
    def __init__(self, ledger: Ledger, fleet: Fleet, intake: Intake) -> None:
        self._ledger = ledger
        self._fleet = fleet
        self._intake = intake

    def reported(self, attempt: Attempt, ended: Ended) -> None:
        record, timeout = attempt.record, attempt.holder.timeout
        if record.phase == "assigned":
            if ended.outcome == "stopped" and not timeout:
                self.never_began(attempt)
                return
            begin(record, self._ledger.clock.now)
        self._fleet.release(attempt)
        # A worker says "completed" only if its handler never saw a request: the work was done.
        if ended.outcome == "completed" and not timeout:
            queue_next_actions(self._intake, record, ended.next_actions)
            record.progress = 100
            self._finish(record, "completed", None, ended.document)
        elif record.cancel_requested:
            self._ledger.finish(record, "canceled")
        elif timeout:
            self._fail(record, error_json("Timeout", timeout))
        elif ended.outcome == "stopped":
            self._redeliver(record, "was stopped", blame=False)
        else:
            error = ended.error or error_json("Error", "the worker gave no reason")
            self._fail(record, error, ended.document)

    def never_began(self, attempt: Attempt) -> None:
        self._fleet.release(attempt)
        if attempt.record.cancel_requested:
            self._ledger.finish(attempt.record, "canceled")
        else:
            self._ledger.wait(attempt.record)

    def interrupted(self, attempt: Attempt, cause: str, *, blame: bool) -> None:
        """Its process is gone. `blame` is false where the service itself ended that process."""
        record = attempt.record
        if record.phase == "assigned":
            begin(record, self._ledger.clock.now)
        self._fleet.release(attempt)
        if record.cancel_requested:
            self._ledger.finish(record, "canceled")
        elif attempt.holder.timeout:
            self._fail(record, error_json("Timeout", attempt.holder.timeout))
        else:
            self._redeliver(record, cause, blame=blame)

    def _redeliver(self, record: Record, cause: str, *, blame: bool) -> None:
        redeliveries = self._ledger.policy(record).redeliveries
        error = error_json("WorkerLost", f"the worker of attempt {record.attempt} ended: {cause}")
        record.losses += blame
        if redeliveries == 0 or record.losses > redeliveries:
            self._ledger.finish(record, "failed", error)
        else:
            self._wait_again(record, error if blame else None)

    def _fail(self, record: Record, error: str, handled: str | None = None) -> None:
        self._finish(record, "failed", error, handled)

    def _wait_again(self, record: Record, error: str | None) -> None:
        record.error = error
        record.progress = None
        self._ledger.wait(record)
        self._ledger.announce(record)

    def _finish(self, record: Record, phase: Phase, error: str | None, handled: str | None) -> None:
        files = self._ledger.store.files
        for blob_id in blobs_named_in(handled or ""):
            if files.get(blob_id, record.owner):
                files.use(blob_id, record.seq)
        self._ledger.finish(record, phase, error, handled)
