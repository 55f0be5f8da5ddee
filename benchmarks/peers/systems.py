"""Starts each system of the comparison, and gives them all one shape."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.request import Request, urlopen

import uvloop

from benchmarks.load import job, request, send_all
from benchmarks.peers import programs
from benchmarks.peers.programs import PYTHON, Programs
from benchmarks.throughput import get, service


@dataclass
class Peer:
    port: int
    worker_groups: list[int]

    def stored(self) -> int:
        return int(get(self.port, "/stored"))

    def results(self) -> list[Any]:
        return list(get(self.port, "/results"))

    def paused(self) -> AbstractContextManager[None]:
        # Unlike a restart, this leaves the workers as warm as actiond's are after a pause.
        return programs.held_still(self.worker_groups)

    def fill(self, numbers: range) -> None:
        uvloop.run(send_all(self.port, [request(number) for number in numbers]))


@dataclass
class Actiond:
    port: int

    def stored(self) -> int:
        return int(get(self.port, "/queues/EchoAction")["completed"])

    def results(self) -> list[Any]:
        found, path = [], "/actions?limit=1000"
        while path:
            page = get(self.port, path)
            found += [action.get("result") for action in page["itemListElement"]]
            path = page.get("next")
        return found

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._post("/queues/EchoAction/pause", b"")
        yield
        self._post("/queues/EchoAction/resume", b"")

    def fill(self, numbers: range) -> None:
        actions = [{"@type": "EchoAction", **job(number)} for number in numbers]
        for first in range(0, len(actions), 1000):
            self._post("/actions", json.dumps(actions[first : first + 1000]).encode())

    def _post(self, path: str, body: bytes) -> None:
        headers = {"Content-Type": "application/json"}
        with urlopen(Request(f"http://127.0.0.1:{self.port}{path}", body, headers)) as response:
            response.read()


def actiond(running: Programs, *options: str) -> Actiond:
    return Actiond(running.enter_context(service(str(running.folder / "actiond"), *options)))


def actiond_on_postgres(running: Programs) -> Actiond:
    url = f"postgresql://bench@127.0.0.1:{running.postgres()}/postgres"
    return actiond(running, "--store", url)


def _peer(
    running: Programs, web: list[str], workers: list[list[str]], **variables: str | int
) -> Peer:
    port = programs.free_port()
    variables |= {"WEB_PORT": port, "UVICORN_PORT": port, "NODE_ENV": "production"}
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    running.start(web, env=environment)
    programs.wait_until(lambda: programs.is_listening(port), "the web server")
    return Peer(port, [running.start(worker, env=environment) for worker in workers])


def python_peer(
    module: str, store: Callable[[Programs], int] | None, workers: list[str], running: Programs
) -> Peer:
    programs.install_python_peers()
    web = "uvicorn web:app --host 127.0.0.1 --loop uvloop --http httptools --no-access-log"
    first, *others = ([PYTHON, "-m", *command.split()] for command in [web, *workers])
    return _peer(running, first, others, PEER=module, STORE_PORT=store(running) if store else "")


def bullmq(running: Programs) -> Peer:
    programs.install_node_peers()
    workers = [["node", "bullmq_worker.js"]] * 2
    return _peer(running, ["node", "bullmq_web.js"], workers, STORE_PORT=running.redis())


@dataclass
class System:
    label: str
    start: Callable[[Programs], Peer | Actiond]
    jobs: int  # about three seconds of its work
    backlog: int  # 0 if it has no queue
    waits: int = 500


CELERY = (
    "celery -A celery_peer worker --pool prefork --concurrency 2 --loglevel warning"
    " --without-gossip --without-mingle --without-heartbeat"
)
DRAMATIQ = "dramatiq dramatiq_peer --processes 2"
TASKIQ = "taskiq worker taskiq_peer:broker --workers 2 --log-level WARNING"

SYSTEMS = {
    "actiond": System("actiond", actiond, 20_000, 20_000),
    "bullmq": System("Fastify + BullMQ", bullmq, 11_000, 20_000),
    "taskiq": System(
        "FastAPI + Taskiq",
        partial(python_peer, "taskiq_peer", Programs.redis, [TASKIQ]),
        6_000,
        6_000,
    ),
    "dramatiq": System(
        "FastAPI + Dramatiq",
        partial(python_peer, "dramatiq_peer", Programs.redis, [DRAMATIQ]),
        4_000,
        4_000,
        waits=300,
    ),
    "celery": System(
        "FastAPI + Celery",
        partial(python_peer, "celery_peer", Programs.redis, [CELERY]),
        1_600,
        1_600,
        waits=300,
    ),
    "actiond-postgres": System("actiond on PostgreSQL", actiond_on_postgres, 10_000, 10_000, 300),
    "procrastinate": System(
        "FastAPI + Procrastinate",
        partial(python_peer, "procrastinate_peer", Programs.postgres, ["procrastinate_peer"] * 2),
        1_000,
        1_000,
        waits=200,
    ),
    "nothing": System(
        "FastAPI doing nothing", partial(python_peer, "nothing_peer", None, []), 25_000, 0
    ),
}
