"""Starts each system that runs the workflows. Each gives the ports that take requests."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.peers.programs import HERE, PYTHON, Programs, free_port, is_listening
from benchmarks.running import Server, running, wait_until
from benchmarks.workflows.network import has_only_loopback

ASYNC_TASKS = str(Path(__file__).with_name("async_tasks.py"))
DEF_TASKS = str(Path(__file__).with_name("def_tasks.py"))
QUEUE = "StepsAction"
WORKERS = 2


def actiond(tasks: str, started: Programs) -> list[int]:
    return [started.enter_context(running(tasks, QUEUE)).port]


def _dbos(started: Programs, url: str) -> list[int]:
    web = "uvicorn dbos_peer:app --host 127.0.0.1 --loop uvloop --http httptools --no-access-log"
    ports = []
    # Each process has a port of its own, so that each gets half of the connections.
    for _ in range(WORKERS):
        ports.append(port := free_port())
        variables = {"STORE_URL": url, "UVICORN_PORT": str(port)}
        started.start([PYTHON, "-m", *web.split()], env=os.environ | variables)
        wait_until(partial(is_listening, port), "DBOS")
    return ports


def dbos_on_sqlite(started: Programs) -> list[int]:
    path = started.folder / "dbos.sqlite"
    # DBOS leaves the journal mode alone. WAL is faster, and by default still syncs each commit.
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA journal_mode = WAL")
    return _dbos(started, f"sqlite:///{path}")


def dbos_on_postgres(started: Programs) -> list[int]:
    return _dbos(started, f"postgresql://bench@127.0.0.1:{started.postgres()}/postgres")


def restate(started: Programs) -> list[int]:
    assert has_only_loopback(), "Restate would ask GitHub for its latest release"
    workers, ingress, admin, fabric = (free_port() for _ in range(4))
    serve = "granian restate_peer:app --interface asginl --http 2 --loop uvloop --host 127.0.0.1"
    started.start([PYTHON, "-m", *serve.split(), f"--port={workers}", f"--workers={WORKERS}"])
    settings = {
        "DISABLE_TELEMETRY": "true",
        "LISTEN_MODE": "tcp",
        "BIND_IP": "127.0.0.1",
        "ADVERTISED_HOST": "127.0.0.1",
        "BIND_PORT": fabric,
        "INGRESS__BIND_PORT": ingress,
        "ADMIN__BIND_PORT": admin,
        "BASE_DIR": started.folder / "restate",
        "LOG_FILTER": "warn",
        # On two cores, the default of 24 costs about three times as much CPU for each workflow.
        "DEFAULT_NUM_PARTITIONS": 1,
    }
    variables = {f"RESTATE_{name}": str(value) for name, value in settings.items()}
    started.start([str(HERE / "node_modules/.bin/restate-server")], env=os.environ | variables)
    wait_until(lambda: all(map(is_listening, (workers, ingress, admin))), "Restate")
    Server(admin).call("POST", "/deployments", {"uri": f"http://127.0.0.1:{workers}"})
    return [ingress]


@dataclass
class System:
    label: str
    start: Callable[[Programs], list[int]]
    workflows: int  # about three seconds of its work
    parents: int
    is_peer: bool = True


SYSTEMS = {
    "actiond": System("actiond, `async def`", partial(actiond, ASYNC_TASKS), 3_000, 20, False),
    "actiond-def": System("actiond, `def`", partial(actiond, DEF_TASKS), 2_000, 20, False),
    "restate": System("Restate", restate, 2_400, 20),
    "dbos-postgres": System("DBOS on PostgreSQL", dbos_on_postgres, 400, 3),
    "dbos-sqlite": System("DBOS on SQLite", dbos_on_sqlite, 400, 3),
}
