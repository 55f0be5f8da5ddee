"""Runs a released actiond on each store, and dumps what it wrote as text.

    mkdir /tmp/old && git archive d7eb661 | tar x -C /tmp/old
    python -m tests.upgrade.record /tmp/old tests/upgrade/v0_2_0

For each store, `STORE.sql` is the database, and `STORE.json` holds the files, the keys and what the
service answered. The keys and the token open nothing but these dumps.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import httpx

from tests.support.postgres import Postgres
from tests.support.service import Service, wait_until

TASKS = Path(__file__).with_name("tasks.py")
CARD = "4000-1234"
FAR_OFF = "2126-01-01T00:00:00Z"

# Tokens last a day. The recorded one must outlast that, so the release runs with this on its path.
LONG_TOKENS = "import actiond.gateway.tokens as t; t.LIFETIME_SECONDS = 100 * 365 * 86400"


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def make_keys(folder, options, env):
    def keys(*arguments):
        command = [sys.executable, "-m", "actiond.cli", "keys", *arguments, *options]
        return subprocess.check_output(command, cwd=folder, env=os.environ | env, text=True).strip()

    roles = {"ops": "operator", "shop": "client", "other": "client", "revoked": "client"}
    made = {name: keys("create", name, "--role", role) for name, role in roles.items()}
    keys("revoke", "revoked")
    return made


def submit_actions(http, operator):
    """Leaves an action in each state, and returns them by name."""

    def waits_for(reason, action):
        wait_until(lambda: http.current(action)["execution"].get("waitingFor") == reason)
        return action

    def pause(queue):
        http.post(f"/queues/{queue}/pause", headers=operator).raise_for_status()

    made = {
        "completed": http.run("/shout", files={"object": ("quiet.txt", b"hello")}),
        "named": http.run("/refund", {"@id": "urn:refund:1", "order": 1, "name": "\0é"}),
        "paid": http.run("/pay", {"card": CARD}),
        "failed": http.run("/refund", {"order": 0}),
        "canceled": http.submit("/refund", {"order": 2, "dispatch": {"notBefore": FAR_OFF}}),
        "delayed": http.submit(
            "/refund", {"order": 3, "dispatch": {"notBefore": FAR_OFF, "dedupKey": "three"}}
        ),
        "deferred": waits_for("time", http.submit("/remind")),
    }
    http.post(made["canceled"]["execution"]["url"] + "/cancel").raise_for_status()
    pause("RefundAction")
    pause("ShoutAction")
    pause("PayAction")
    made |= {
        "waiting": http.submit("/refund", {"@id": "urn:refund:4", "order": 4, "amount": 5}),
        "waiting with a secret": http.submit("/pay", {"card": CARD}),
        "unknown property": http.submit("/refund", {"order": 5, "amount": 6, "coupon": "SPRING"}),
        "dependant": http.submit("/refund", {"order": 6, "dispatch": {"after": ["urn:refund:4"]}}),
        "waiting with a file": http.submit("/shout", files={"object": ("later.txt", b"later")}),
        "parent": waits_for("actions", http.submit("/settle", {"orders": [7, 8]})),
        "checkpointed": http.submit("/export"),
    }
    http.until(made["checkpointed"], lambda _, data: data.get("description") == "saved")
    pause("ExportAction")
    return made


def stored_events(http, action):
    """An unfinished action's stream stays open, so this reads until it falls silent."""
    events = []
    with suppress(httpx.ReadTimeout):
        for event in http.events(action, timeout=1):
            events.append(event)
    return events


def record(folder, options, env):
    keys = make_keys(folder, options, env)
    operator = bearer(keys["ops"])
    tasks = shutil.copy(TASKS, folder)
    service = Service(folder, tasks, "--keep", "forever", "--drain", "0", *options, env=env)
    http = service.http
    try:
        http.headers.update(bearer(keys["shop"]))
        made = submit_actions(http, operator)
        upload = http.post("/blobs?name=unused.txt", content=b"unused").json()
        http.headers.update(operator)
        schedule = {"every": "P36500D", "action": {"@type": "PayAction", "card": CARD}}
        http.put("/schedules/rarely", json=schedule).raise_for_status()
        service.stop()  # This interrupts the checkpointed action.
        service.start()
        actions = http.get("/actions").json()["itemListElement"]
        answers = {
            "keys": keys,
            "token": made["completed"]["execution"]["token"],
            "ids": {name: action["execution"]["id"] for name, action in made.items()},
            "upload": upload,
            "actions": actions,
            "events": [stored_events(http, action) for action in actions],
            "queues": http.get("/queues").json(),
            "schedules": http.get("/schedules").json(),
        }
        service.stop()
    finally:
        service.kill()
    data = folder / ".actiond"
    files = sorted(path for path in (data / "blobs").rglob("*") if path.is_file())
    return answers | {"files": {str(path.relative_to(data)): path.read_text() for path in files}}


def dump_sqlite(path):
    with closing(sqlite3.connect(path)) as connection:
        pragmas = [
            f"PRAGMA {name} = {connection.execute(f'PRAGMA {name}').fetchone()[0]};"
            for name in ("application_id", "user_version", "journal_mode")
        ]
        return "\n".join([*connection.iterdump(), *pragmas, ""])


def dump_postgres(url):
    command = ["pg_dump", "--inserts", "--no-owner", url]
    lines = subprocess.check_output(command, text=True).splitlines()
    # Lines that start with a backslash are commands of psql, not SQL.
    return "".join(f"{line}\n" for line in lines if line and not line.startswith(("--", "\\")))


def main(release, output):
    with closing(Postgres()) as postgres:
        for name, url in [("sqlite", None), ("postgres", postgres.new_database())]:
            with tempfile.TemporaryDirectory() as temporary:
                folder = Path(temporary)
                (folder / "sitecustomize.py").write_text(LONG_TOKENS)
                paths = [release / "app", release / "workers", folder]
                env = {"PYTHONPATH": os.pathsep.join(map(str, paths))}
                answers = record(folder, ["--store", url] if url else [], env)
                sql = dump_postgres(url) if url else dump_sqlite(folder / ".actiond/store.sqlite")
            (output / f"{name}.sql").write_text(sql)
            (output / f"{name}.json").write_text(json.dumps(answers) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
