"""One attempt in a worker process, joined to the messages that start, stop and report it."""

import asyncio
import sys
import threading
from concurrent.futures import wait

from actiond.model.action.files import Blob
from actiond.model.json.codec import escaped
from actiond.pool.worker.session import WorkerSession
from actiond.pool.worker.subprocesses import AttemptProcesses, WorkerProcesses, current_processes
from actiond.sdk.loading.registry import BoundHandler
from actiond.sdk.running.attempt import AttemptRunner
from actiond.sdk.running.runtime import Receipt, Runtime
from actiond.wire import work

_BLOCKED_SECONDS = 3.0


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
            if self.bound_handler.handler.is_async and len(self._session.running) > 1:
                threading.Thread(target=self._report_blocked_loop, daemon=True).start()

    def _report_blocked_loop(self) -> None:
        """The broker delays a kill for the other attempts, which is useless if they cannot run."""
        probe = self.bound_handler.invoker.loop.submit(asyncio.sleep(0))
        running = self._session.running
        if not wait([probe], _BLOCKED_SECONDS).done and all(
            each.bound_handler.handler.is_async for each in list(running.values())
        ):
            self._session.say(work.Blocked(True))
            wait([probe])
            self._session.say(work.Blocked(False))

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

    def send(self, report: work.Report) -> Receipt:
        return self._session.report_with_receipt(report)

    def send_if_slow(self, began: work.StepBegan) -> None:
        self._session.hold_step(began)

    def withdraw(self, began: work.StepBegan) -> None:
        self._session.withdraw_step(began)

    def note(self, page: work.Page) -> None:
        self._attempt.note(page)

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
