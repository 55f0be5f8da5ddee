"""Applies what worker processes say."""

from contextlib import suppress

from actiond.broker.actions.cancellation import Stopping
from actiond.broker.actions.outcomes import Endings
from actiond.broker.ledger import Ledger
from actiond.broker.peers.peer import Peer
from actiond.broker.peers.registry import Attempt, Fleet, Worker
from actiond.broker.peers.validation.fields import Unfit
from actiond.broker.peers.validation.hellos import refuse_stray, registered_only, vet_worker
from actiond.broker.peers.validation.reports import vet_report
from actiond.broker.scheduling.prefetch import note_duration
from actiond.broker.scheduling.scheduler import begin
from actiond.model.action.secret_inputs import masked, redacted, texts_of
from actiond.model.errors import SetupError
from actiond.model.jsontext import dumps, escaped, loads, unescaped
from actiond.wire import codec, work
from actiond.wire.session import Message


class FromWorkers:
    def __init__(self, ledger: Ledger, fleet: Fleet, endings: Endings, stopping: Stopping) -> None:
        self._ledger = ledger
        self._fleet = fleet
        self._endings = endings
        self._stopping = stopping
        self._to_acknowledge: dict[Worker, int] = {}

    def hello(self, peer: Peer, hello: work.WorkerHello) -> Worker:
        """Raises SetupError if it cannot be given work."""
        vet_worker(hello)
        pool, known = self._fleet.pools.get(hello.pool), self._fleet.workers.get(hello.worker)
        if known and known.pool is not pool:
            raise SetupError("WorkerHello.worker is the id of a worker in another pool")
        concurrency = registered_only(hello.concurrency, pool.hello if pool else None)
        worker = self._fleet.worker(hello.pool, hello.worker)
        if worker.peer:
            worker.peer.open = False
        worker.peer = peer
        worker.concurrency = concurrency
        worker.retiring = hello.retiring
        held = {*hello.running, *hello.ended}
        for token, attempt in list(worker.attempts.items()):
            if token in held:
                self._stopping.send_request(attempt)
            else:
                self._endings.never_began(attempt)
        if stale := set(hello.running) - worker.attempts.keys():
            # Its actions went elsewhere while it was cut off. Its supervisor may still be.
            for token in stale:
                worker.send(work.Stop(token, request=0, vetoable=False))
            self._fleet.kill(worker)
        self._fleet.candidates[worker] = None
        return worker

    def apply(self, worker: Worker, message: Message) -> None:
        if worker.unresponsive:
            worker.unresponsive = False
            self._fleet.candidates[worker] = None
        if isinstance(message, work.Report):
            self._to_acknowledge[worker] = message.number
            self._apply_once(worker, message)
        elif isinstance(message, work.Retiring):
            worker.retiring = True
            for token, attempt in list(worker.attempts.items()):
                if token > message.begun_through:
                    self._endings.never_began(attempt)
        else:
            refuse_stray(worker.send, message, "worker")

    def apply_forwarded(self, worker: Worker, reports: bytes) -> None:
        """From its supervisor. Not acknowledged, as earlier ones may still be on their way."""
        with suppress(codec.Malformed):
            for report in codec.decode_to_broker(reports) if reports else ():
                if isinstance(report, work.Began | work.Ended):
                    self._apply_once(worker, report)
                    self._ledger.settle()

    def _apply_once(self, worker: Worker, report: work.Report) -> None:
        attempt = worker.attempts.get(report.token)
        if attempt and report.number > attempt.holder.reported:
            attempt.holder.reported = report.number
            attempt.heard_at = self._ledger.clock.serving
            try:
                vet_report(report, attempt.record)
            except Unfit as fault:
                self._fail_for(attempt, report, fault)
            else:
                if attempt.record.has_secrets:
                    _mask_secrets(report, self._ledger.store.actions.secrets(attempt.record) or "")
                self._report(attempt, report)

    def _fail_for(self, attempt: Attempt, report: work.Report, fault: Unfit) -> None:
        """As with too much output, the attempt is stopped, and fails with no retry."""
        holder, is_first = attempt.holder, not attempt.holder.fault
        if is_first:
            holder.fault = "InvalidReport"
            holder.timeout = f"the worker sent an invalid {type(report).__name__}.{fault}"
        if isinstance(report, work.Ended):
            self._endings.reported(attempt, work.Ended(report.number, report.token, "aborted"))
        elif is_first:
            self._stopping.ask(attempt)

    def _report(self, attempt: Attempt, report: work.Report) -> None:
        ledger, record = self._ledger, attempt.record
        ledger.store.actions.save(record)
        if type(report) is work.Ended:
            if report.outcome != "stopped":
                note_duration(ledger.queues.by_name[record.queue], report.seconds)
                ledger.runs.observe(record.queue, report.seconds)
                self._fleet.moving[attempt.worker] = None
            self._endings.reported(attempt, report)
        elif isinstance(report, work.Began):
            if record.phase == "assigned":
                attempt.holder.since = ledger.clock.now
                attempt.repeated_at = ledger.clock.serving
                ledger.waits.observe(record.queue, ledger.clock.now - record.ready_at)
                begin(record, ledger.clock.now)
                ledger.move(record, "active")
                ledger.announce(record)
        elif isinstance(report, work.Progressed):
            if report.percent is not None and 0 <= report.percent <= 100:
                record.progress = report.percent
            ledger.report(record, "progress", report.event)
        elif isinstance(report, work.Output):
            self._output(attempt, report.chunks)
        elif isinstance(report, work.Checkpoint):
            record.checkpointed_since_defer = record.deferred
            ledger.store.set_state(record, report.state)
        elif isinstance(report, work.Saved):
            ledger.store.files.add(report.blob, record.owner, ledger.clock.now)
            ledger.store.files.use(report.blob.id, record.seq)
        elif isinstance(report, work.Vetoed):
            self._stopping.vetoed(attempt, report)

    def _output(self, attempt: Attempt, chunks: str) -> None:
        record, holder, limits = attempt.record, attempt.holder, self._ledger.options.limits
        record.output_size += len(chunks)
        if record.output_size <= limits.max_output_size:
            data = f'{{"about":"{record.iri}","attempt":{record.attempt},"chunks":{chunks}}}'
            self._ledger.report(record, "output", data)
            self._ledger.store.keep_files_named_in(chunks, record)
        elif not holder.fault:
            limit = limits.describe("max_output_size")
            holder.fault = "OutputTooLarge"
            holder.timeout = f"its streamed output is over the limit in bytes of {limit}"
            self._stopping.ask(attempt)

    def acknowledge(self) -> None:
        for worker, number in self._to_acknowledge.items():
            worker.send(work.Stored(number))
        self._to_acknowledge.clear()


def _mask_secrets(report: work.Report, secrets: str) -> None:
    """A handled action repeats its inputs, and an exception's text may quote one by accident."""
    texts = texts_of(loads(secrets))
    if isinstance(report, work.Ended):
        report.document = report.document and masked(report.document, secrets)
        report.error = report.error and dumps(redacted(loads(report.error), texts))
    elif isinstance(report, work.Vetoed):
        report.reason = escaped(redacted(unescaped(report.reason), texts))
