"""One attempt in a worker process, joined to the messages that start, stop and report it."""

import sys
from concurrent.futures import Future

from actiond.model.action.files import Blob
from actiond.model.jsontext import escaped
from actiond.pool.worker.session import Desk
from actiond.pool.worker.subprocesses import Household, Offspring, current_offspring
from actiond.sdk.context import AttemptInput
from actiond.sdk.loading.registry import BoundHandler
from actiond.sdk.running.attempt import AttemptRunner
from actiond.sdk.running.runtime import Runtime
from actiond.wire import work


class Assignment:
    def __init__(
        self,
        assign: work.Assign,
        performer: BoundHandler,
        host: Runtime,
        desk: "Desk[Assignment]",
        household: Household,
    ) -> None:
        self.assign = assign
        self.performer = performer
        self._desk = desk
        self._offspring = Offspring(household, assign.token)
        self._last_request = -1
        self._last_progress = 0  # its report's number
        job = AttemptInput(
            assign.action,
            assign.attempt,
            assign.client_times,
            assign.state,
            assign.after,
            assign.trace,
            assign.idempotency_key,
            assign.given,
        )
        self._attempt = AttemptRunner(performer, job, host, self, self._kill_children)

    async def run(self, *, hold_ending: bool = False) -> None:
        current_offspring.set(self._offspring)
        ending = await self._attempt.run()
        current_offspring.set(None)
        ended = work.Ended(
            0,
            self.assign.token,
            ending.outcome,
            ending.seconds,
            ending.document,
            ending.error,
            ending.next_actions,
            ending.delay,
            ending.after and tuple(map(escaped, ending.after)),
            ending.state,
            ending.trace,
            ending.secrets,
        )
        self._desk.end(ended, ending.fatal, hold=hold_ending)
        del self._attempt  # it refers back here, so a large action would wait for the collector

    def stop(self, stop: work.Stop) -> None:
        def report_veto(reason: str) -> None:
            self._desk.report(work.Vetoed(0, stop.token, stop.request, escaped(reason)))

        is_new = stop.request > self._last_request
        self._last_request = max(stop.request, self._last_request)
        if is_new or not stop.vetoable:
            on_veto = report_veto if stop.vetoable else None
            self._attempt.stopper.stop(timeout=stop.timeout, on_veto=on_veto)

    @property
    def congested(self) -> bool:
        # Never for a neighbour's reports alone, or this attempt would seem idle to the broker.
        outbox = self._desk.outbox
        return outbox.congested and self._last_progress > outbox.stored_through

    def began(self) -> None:
        self._desk.began(work.Began(0, self.assign.token))

    def progressed(self, event: str, percent: float | None) -> None:
        report = work.Progressed(0, self.assign.token, event, percent)
        self._desk.report(report)
        self._last_progress = report.number

    def output(self, chunks: str) -> Future[None]:
        return self._desk.report_with_receipt(work.Output(0, self.assign.token, chunks))

    def checkpoint(self, state: str) -> Future[None]:
        return self._desk.report_with_receipt(work.Checkpoint(0, self.assign.token, state))

    def saved(self, blob: Blob) -> None:
        self._desk.report(work.Saved(0, self.assign.token, blob))

    def _kill_children(self) -> None:
        running = list(self._desk.running.values())
        multiprocessing = sys.modules.get("multiprocessing")
        pooled = {each.pid for each in multiprocessing.active_children()} if multiprocessing else ()
        killed = self._offspring.kill(each._offspring for each in running if each is not self)
        if killed.intersection(pooled):
            # A shared process pool starts its members at first use, and is broken once one dies.
            self._desk.retire()
