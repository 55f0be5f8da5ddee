"""One attempt in a worker process, joined to the messages that start, stop and report it."""

import sys
from concurrent.futures import Future

from actiond.model.action.files import Blob
from actiond.model.json.codec import escaped
from actiond.pool.worker.session import WorkerSession
from actiond.pool.worker.subprocesses import AttemptProcesses, WorkerProcesses, current_processes
from actiond.sdk.loading.registry import BoundHandler
from actiond.sdk.running.attempt import AttemptRunner
from actiond.sdk.running.runtime import Runtime
from actiond.wire import work


class Assignment:
    def __init__(
        self,
        assign: work.Assign,
        bound_handler: BoundHandler,
        runtime: Runtime,
        session: "WorkerSession[Assignment]",
        worker_processes: WorkerProcesses,
    ) -> None:
        self.assign = assign
        self.bound_handler = bound_handler
        self._session = session
        self._processes = AttemptProcesses(worker_processes, assign.token)
        self._last_request = -1
        self._last_progress = 0  # This is the number of the last progress report.
        self._attempt = AttemptRunner(bound_handler, assign, runtime, self, self._kill_children)

    async def run(self, *, hold_outcome: bool = False) -> None:
        current_processes.set(self._processes)
        ended = await self._attempt.run()
        current_processes.set(None)
        self._session.end(ended, self._attempt.fatal, hold=hold_outcome)
        del self._attempt  # Breaking the reference cycle frees a large action at once.

    def stop(self, stop: work.Stop) -> None:
        def report_veto(reason: str) -> None:
            self._session.report(work.Vetoed(0, stop.token, stop.request, escaped(reason)))

        is_new = stop.request > self._last_request
        self._last_request = max(stop.request, self._last_request)
        if is_new or not stop.vetoable:
            on_veto = report_veto if stop.vetoable else None
            self._attempt.stopper.stop(timeout_reason=stop.timeout, on_veto=on_veto)

    @property
    def congested(self) -> bool:
        # Only an attempt with unstored progress of its own is held back. Any other would seem
        # idle to the broker.
        outbox = self._session.outbox
        return outbox.congested and self._last_progress > outbox.stored_through

    def began(self) -> None:
        self._session.began(work.Began(0, self.assign.token))

    def progressed(self, event: str, percent: float | None) -> None:
        report = work.Progressed(0, self.assign.token, event, percent)
        self._session.report(report)
        self._last_progress = report.number

    def output(self, chunks: str) -> Future[None]:
        return self._session.report_with_receipt(work.Output(0, self.assign.token, chunks))

    def checkpoint(self, state: str) -> Future[None]:
        return self._session.report_with_receipt(work.Checkpoint(0, self.assign.token, state))

    def saved(self, blob: Blob) -> None:
        self._session.report(work.Saved(0, self.assign.token, blob))

    def _kill_children(self) -> None:
        running = list(self._session.running.values())
        multiprocessing = sys.modules.get("multiprocessing")
        pooled = {each.pid for each in multiprocessing.active_children()} if multiprocessing else ()
        killed = self._processes.kill(each._processes for each in running if each is not self)
        if killed.intersection(pooled):
            # A shared process pool starts its processes at first use and breaks when one dies,
            # so this worker must be replaced.
            self._session.retire()
