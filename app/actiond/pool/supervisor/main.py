"""A pool's supervisor, which starts the workers and reports on them to the broker.

A handler can block or crash its worker at any time. The supervisor runs no user code, so it can
always send heartbeats, kill a worker, revoke its prefetched assignments, and report its exit.
Assignments and results do not pass through it: each worker has its own connection to the broker.

One loop handles signals, the workers' control messages, their exits and the broker's messages, and
then sleeps until one of those needs it again. Whenever the broker starts a new session, the
supervisor says hello again and repeats each exit that the broker has not acknowledged.

The first SIGTERM or SIGINT drains the pool: workers finish their running actions and exit. A second
signal, or the end of the drain time, kills them.
"""

import math
import os
import select
import socket
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing

import structlog

from actiond.model.action.ids import new_id
from actiond.model.errors import SetupError
from actiond.model.templates.definition import Definition
from actiond.pool import control
from actiond.pool.options import PoolOptions
from actiond.pool.supervisor.autoscaling import Autoscaler, usable_cores
from actiond.pool.supervisor.processes import ProcessPool
from actiond.pool.supervisor.scratch_root import remove_abandoned_roots
from actiond.pool.supervisor.signals import Wakeup
from actiond.pool.supervisor.worker_handle import WorkerHandle
from actiond.process.environment import environment_has_secrets
from actiond.process.fork import ParentExitStack
from actiond.wire import work
from actiond.wire.session import PING_SECONDS, Greeting, Message, Rejection
from actiond.wire.transport.leader_connection import LeaderConnection

log = structlog.get_logger()

_HEARTBEAT_SECONDS = 1.0
_DEMAND_SECONDS = 0.2  # A pool that could grow asks this often for the demand.
# A stopping pool waits this long for the broker to acknowledge exits.
_EXIT_ACK_TIMEOUT_SECONDS = 2.0
_REVOKE_RETRY_SECONDS = 0.002


def run_pool(options: PoolOptions, start_threads: Callable[[], object] | None = None) -> None:
    """Serve until SIGTERM or SIGINT, then drain. Call it on the main thread.

    A thread would prevent forking, so `start_threads` is called after the first workers fork.
    """
    pool = new_id()
    with ParentExitStack() as stack:
        wakeup = stack.enter_context(Wakeup())
        after_workers = stack.enter_context(ExitStack())
        processes = stack.enter_context(closing(ProcessPool(options, pool, wakeup.wake)))
        # A forked worker would have this process's secrets in its memory.
        processes.spawn_missing(fork=not environment_has_secrets())
        if start_threads:
            start_threads()
        threading.Thread(target=remove_abandoned_roots, daemon=True).start()
        connection = LeaderConnection(options.broker, options.curve)
        after_workers.callback(connection.close)
        # Workers begin only now, so that a bad address is reported once and runs no user code.
        processes.release()
        Supervisor(options, pool, connection, processes, wakeup).run()


class Supervisor:
    def __init__(
        self,
        options: PoolOptions,
        pool: str,
        connection: LeaderConnection,
        processes: ProcessPool,
        wakeup: Wakeup,
    ) -> None:
        self._options = options
        self._pool = pool
        self._connection = connection
        self._processes = processes
        self._wakeup = wakeup
        self._definitions: list[Definition] | None = None
        self._autoscaler: Autoscaler | None = None
        self._session: str | None = None
        self._said_hello = False  # Each new session resets this.
        self._registered = False
        self._has_ready_worker = False
        self._announced = False
        self._unacknowledged_exits: dict[str, work.Exited] = {}
        self._heartbeat_due = 0.0
        self._drain_deadline = math.inf
        self._exit_ack_deadline = math.inf

    def run(self) -> None:
        while True:
            self._handle_signals()
            self._read_control_messages()
            self._report_deaths()
            self._spawn_missing()
            self._talk_to_broker()
            self._announce_if_ready()
            if self._is_finished():
                return
            self._wait()

    def _spawn_missing(self) -> None:
        if self._processes.spawn_missing():
            self._heartbeat_due = 0.0

    def _handle_signals(self) -> None:
        now = time.monotonic()
        if self._wakeup.stop_requests and self._drain_deadline == math.inf:
            self._drain_deadline = now + self._options.drain
            self._autoscaler = None
            self._send(work.Draining())
            self._processes.resize(set())
            log.info("pool draining", pool=self._options.target, seconds=self._options.drain)
        if self._wakeup.stop_requests > 1 or now >= self._drain_deadline:
            self._processes.kill_all()

    def _read_control_messages(self) -> None:
        for handle in self._processes.workers.values():
            for message in handle.control.receive():
                self._on_control_message(handle, message)

    def _on_control_message(self, handle: WorkerHandle, message: control.ControlMessage) -> None:
        match message:
            case control.Imported(definitions, has_setup, unread) if self._definitions is None:
                self._log_unread_tables(unread)
                self._definitions = definitions
                if self._options.workers is None and not has_setup and self._processes.slots:
                    at_once = min(each.policy.concurrency for each in definitions)
                    self._autoscaler = Autoscaler(
                        usable_cores(), at_once, self._options.shrink_after
                    )
            case control.LoadFailed(reason):
                if self._definitions is None:
                    raise SetupError(reason)
                log.error("a new worker cannot load its target", cause=reason)
            case control.Prepared():
                handle.prepared = True
            case control.Greeted():
                self._has_ready_worker = True
                handle.takes_work = handle.index in self._processes.slots

    def _log_unread_tables(self, unread: dict[str, str | None]) -> None:
        """Log unused config tables. They are no error, as other pools may share the file."""
        for table, meant in unread.items():
            facts = {"pool": self._options.target, "table": table}
            if meant:
                log.warning(f"a config table names no class: did you mean [{meant}]?", **facts)
            else:
                log.info("a config table names no class of this pool", **facts)

    def _report_deaths(self) -> None:
        for exited in self._processes.reap():
            if self._definitions is None and not exited.deliberate:
                raise SetupError(f"cannot import {self._options.target}: Python {exited.cause}")
            self._unacknowledged_exits[exited.worker] = exited
            self._send(exited)

    def _talk_to_broker(self) -> None:
        """Send and receive until nothing is left, as the socket's descriptor is edge-triggered."""
        while True:
            self._say_hello()
            self._answer_revocations()
            self._heartbeat()
            self._connection.ping()
            if not (messages := self._connection.receive()):
                return
            for message in messages:
                self._on_message(message)

    def _on_message(self, message: Message) -> None:
        match message:
            case Greeting(session):
                self._session, self._said_hello = session, False
            case Rejection(reason):
                raise SetupError(reason)
            case work.Registered():
                self._registered = True
            case work.Demand() if self._autoscaler:
                processes = self._processes
                ready = {
                    each.id: each.index for each in processes.workers.values() if each.takes_work
                }
                processes.resize(
                    self._autoscaler.slots(processes.slots, ready, message, time.monotonic())
                )
                self._spawn_missing()
            case work.Kill(worker) if worker in self._processes.workers:
                self._processes.kill(self._processes.workers[worker])
            case work.Recall(worker, through) if worker in self._processes.workers:
                self._processes.workers[worker].revocations.append(through)
            case work.Forgotten(worker):
                self._unacknowledged_exits.pop(worker, None)

    def _say_hello(self) -> None:
        if self._session and self._definitions and not self._said_hello:
            self._said_hello = True
            self._heartbeat_due = 0.0
            hello = work.PoolHello(
                session=self._session,
                pool=self._pool,
                name=self._options.target,
                host=socket.gethostname(),
                pid=os.getpid(),
                definitions=self._definitions,
                returning=self._registered,
                drain=self._options.drain,
            )
            draining = [work.Draining()] if self._drain_deadline < math.inf else []
            self._send(hello, *draining, *self._unacknowledged_exits.values())

    def _answer_revocations(self) -> None:
        for handle in self._processes.workers.values():
            while handle.revocations and (
                found := handle.shared_state.revoke(handle.revocations[0])
            ):
                self._send(work.Recalled(handle.id, handle.revocations.pop(0), *found))

    def _heartbeat(self) -> None:
        if (now := time.monotonic()) >= self._heartbeat_due:
            could_grow = self._autoscaler and len(self._processes.slots) < self._autoscaler.maximum
            is_asking = could_grow and self._connection.silent_seconds < _HEARTBEAT_SECONDS
            self._heartbeat_due = now + (_DEMAND_SECONDS if is_asking else _HEARTBEAT_SECONDS)
            workers = self._processes.workers.values()
            listed = [work.Process(each.id, each.process.pid, each.index) for each in workers]
            self._send(work.Heartbeat(listed))

    def _send(self, *messages: Message) -> None:
        if self._said_hello:
            self._connection.send(messages)

    def _announce_if_ready(self) -> None:
        if self._registered and self._has_ready_worker and not self._announced:
            self._announced = True
            types = ",".join(each.name for each in self._definitions or ())
            log.info("pool ready", pool=self._options.target, types=types)

    def _is_finished(self) -> bool:
        if self._drain_deadline == math.inf or self._processes.workers:
            return False
        now = time.monotonic()
        self._exit_ack_deadline = min(self._exit_ack_deadline, now + _EXIT_ACK_TIMEOUT_SECONDS)
        is_connected = (
            self._said_hello and self._connection.silent_seconds < _EXIT_ACK_TIMEOUT_SECONDS
        )
        return not (self._unacknowledged_exits and is_connected and now < self._exit_ack_deadline)

    def _wait(self) -> None:
        workers = self._processes.workers.values()
        is_revoking = any(handle.revocations for handle in workers)
        poller = select.poll()
        controls = [handle.control.fileno() for handle in workers if not handle.control.hung_up]
        for descriptor in (self._connection.fileno(), self._wakeup.fileno(), *controls):
            poller.register(descriptor, select.POLLIN)
        seconds = min(PING_SECONDS / 2, max(0.0, self._heartbeat_due - time.monotonic()))
        poller.poll(1000 * (_REVOKE_RETRY_SECONDS if is_revoking else seconds))
        self._wakeup.clear()
