"""A pool's supervisor, which speaks for its workers whatever their handlers are doing."""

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
from actiond.pool.supervisor.autoscaling import Elasticity, usable_cores
from actiond.pool.supervisor.processes import Crew
from actiond.pool.supervisor.scratch_root import remove_abandoned_roots
from actiond.pool.supervisor.signals import Wakeup
from actiond.pool.supervisor.worker_handle import Child
from actiond.process.environment import has_secrets
from actiond.wire import work
from actiond.wire.session import PING_SECONDS, Greeting, Message, Rejection
from actiond.wire.transport.leader_connection import LeaderConnection

log = structlog.get_logger()

_HEARTBEAT_SECONDS = 1.0
_DEMAND_SECONDS = 0.2  # the heartbeat of a pool that could grow, whose answer says when to
_FAREWELL_SECONDS = 2.0  # how long a stopping pool waits for the broker to hear of its workers
_RECALL_RETRY_SECONDS = 0.002


def run_pool(options: PoolOptions, start_threads: Callable[[], object] = bool) -> None:
    """Serve until SIGTERM or SIGINT, then drain. Call it on the main thread.

    The first workers are forked, which any thread would prevent: hence `start_threads`.
    """
    pool = new_id()
    with (
        Wakeup() as wakeup,
        ExitStack() as after_crew,
        closing(Crew(options, pool, wakeup.wake)) as crew,
    ):
        crew.fill(fork=not has_secrets())  # a copy would have them in its memory
        start_threads()
        threading.Thread(target=remove_abandoned_roots, daemon=True).start()
        link = after_crew.enter_context(closing(LeaderConnection(options.broker, options.curve)))
        crew.release()  # only now, so that a bad address is told once, and runs no user code
        Supervisor(options, pool, link, crew, wakeup).run()


class Supervisor:
    def __init__(
        self, options: PoolOptions, pool: str, link: LeaderConnection, crew: Crew, wakeup: Wakeup
    ) -> None:
        self._options = options
        self._pool = pool
        self._link = link
        self._crew = crew
        self._wakeup = wakeup
        self._definitions: list[Definition] | None = None
        self._elasticity: Elasticity | None = None
        self._session: str | None = None
        self._introduced = False  # in this session
        self._registered = False
        self._has_ready_worker = False
        self._announced = False
        self._unforgotten: dict[str, work.Exited] = {}
        self._heartbeat_due = 0.0
        self._drain_ends = math.inf
        self._farewell_ends = math.inf

    def run(self) -> None:
        while True:
            self._obey_signals()
            self._hear_workers()
            self._report_deaths()
            self._fill()
            self._talk_to_broker()
            self._announce_if_ready()
            if self._is_finished():
                return
            self._wait()

    def _fill(self) -> None:
        if self._crew.fill():
            self._heartbeat_due = 0.0

    def _obey_signals(self) -> None:
        now = time.monotonic()
        if self._wakeup.stop_requests and self._drain_ends == math.inf:
            self._drain_ends = now + self._options.drain
            self._elasticity = None
            self._send(work.Draining())
            self._crew.resize(set())
            log.info("pool draining", pool=self._options.target, seconds=self._options.drain)
        if self._wakeup.stop_requests > 1 or now >= self._drain_ends:
            self._crew.kill_all()

    def _hear_workers(self) -> None:
        for child in self._crew.children.values():
            for note in child.control.receive():
                self._on_note(child, note)

    def _on_note(self, child: Child, note: control.Note) -> None:
        match note:
            case control.Imported(definitions, has_setup, unread) if self._definitions is None:
                self._tell_of_tables(unread)
                self._definitions = definitions
                if self._options.workers is None and not has_setup and self._crew.places:
                    at_once = min(each.policy.concurrency for each in definitions)
                    self._elasticity = Elasticity(
                        usable_cores(), at_once, self._options.shrink_after
                    )
            case control.Unusable(reason):
                if self._definitions is None:
                    raise SetupError(reason)
                log.error("a new worker cannot load its target", cause=reason)
            case control.Prepared():
                child.prepared = True
            case control.Greeted():
                self._has_ready_worker = True
                child.takes_work = child.index in self._crew.places

    def _tell_of_tables(self, unread: dict[str, str | None]) -> None:
        """None is an error, as pools that know nothing of each other may share the file."""
        for table, meant in unread.items():
            facts = {"pool": self._options.target, "table": table}
            if meant:
                log.warning(f"a config table names no class: did you mean [{meant}]?", **facts)
            else:
                log.info("a config table names no class of this pool", **facts)

    def _report_deaths(self) -> None:
        for exited in self._crew.collect():
            if self._definitions is None and not exited.deliberate:
                raise SetupError(f"cannot import {self._options.target}: Python {exited.cause}")
            self._unforgotten[exited.worker] = exited
            self._send(exited)

    def _talk_to_broker(self) -> None:
        """Ends with an empty receive, as the link's descriptor needs."""
        while True:
            self._introduce()
            self._answer_recalls()
            self._heartbeat()
            self._link.ping()
            if not (messages := self._link.receive()):
                return
            for message in messages:
                self._on_message(message)

    def _on_message(self, message: Message) -> None:
        match message:
            case Greeting(session):
                self._session, self._introduced = session, False
            case Rejection(reason):
                raise SetupError(reason)
            case work.Registered():
                self._registered = True
            case work.Demand() if self._elasticity:
                crew = self._crew
                ready = {each.id: each.index for each in crew.children.values() if each.takes_work}
                crew.resize(self._elasticity.places(crew.places, ready, message, time.monotonic()))
                self._fill()
            case work.Kill(worker) if worker in self._crew.children:
                self._crew.kill(self._crew.children[worker])
            case work.Recall(worker, through) if worker in self._crew.children:
                self._crew.children[worker].recalls.append(through)
            case work.Forgotten(worker):
                self._unforgotten.pop(worker, None)

    def _introduce(self) -> None:
        if self._session and self._definitions and not self._introduced:
            self._introduced = True
            self._heartbeat_due = 0.0
            hello = work.PoolHello(
                session=self._session,
                pool=self._pool,
                name=self._options.target,
                host=socket.gethostname(),
                pid=os.getpid(),
                definitions=self._definitions,
                returning=self._registered,
            )
            draining = [work.Draining()] if self._drain_ends < math.inf else []
            self._send(hello, *draining, *self._unforgotten.values())

    def _answer_recalls(self) -> None:
        for child in self._crew.children.values():
            while child.recalls and (found := child.slate.recall(child.recalls[0])):
                self._send(work.Recalled(child.id, child.recalls.pop(0), *found))

    def _heartbeat(self) -> None:
        if (now := time.monotonic()) >= self._heartbeat_due:
            could_grow = self._elasticity and len(self._crew.places) < self._elasticity.most
            is_asking = could_grow and self._link.silent_seconds < _HEARTBEAT_SECONDS
            self._heartbeat_due = now + (_DEMAND_SECONDS if is_asking else _HEARTBEAT_SECONDS)
            children = self._crew.children.values()
            processes = [work.Process(each.id, each.process.pid, each.index) for each in children]
            self._send(work.Heartbeat(processes))

    def _send(self, *messages: Message) -> None:
        if self._introduced:
            self._link.send(messages)

    def _announce_if_ready(self) -> None:
        if self._registered and self._has_ready_worker and not self._announced:
            self._announced = True
            types = ",".join(each.name for each in self._definitions or ())
            log.info("pool ready", pool=self._options.target, types=types)

    def _is_finished(self) -> bool:
        if self._drain_ends == math.inf or self._crew.children:
            return False
        now = time.monotonic()
        self._farewell_ends = min(self._farewell_ends, now + _FAREWELL_SECONDS)
        is_heard = self._introduced and self._link.silent_seconds < _FAREWELL_SECONDS
        return not (self._unforgotten and is_heard and now < self._farewell_ends)

    def _wait(self) -> None:
        children = self._crew.children.values()
        is_recalling = any(child.recalls for child in children)
        poller = select.poll()
        controls = [child.control.fileno() for child in children if not child.control.hung_up]
        for descriptor in (self._link.fileno(), self._wakeup.fileno(), *controls):
            poller.register(descriptor, select.POLLIN)
        seconds = min(PING_SECONDS / 2, max(0.0, self._heartbeat_due - time.monotonic()))
        poller.poll(1000 * (_RECALL_RETRY_SECONDS if is_recalling else seconds))
        self._wakeup.clear()
