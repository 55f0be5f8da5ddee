"""Fairness and flow control, as the clients of one service see them."""

import json
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.service import Http, Service, wait_until

TASKS = """
from pathlib import Path

from pydantic import SecretStr

from actiond import Context, Defer, File, Worker, action


@action(target="POST /jobs")
def job(ctx: Context, gate: str | None = None) -> None:
    while gate and not Path(gate).exists():
        ctx.sleep(0.02)


@action(target="POST /reads")
def read(object: File) -> str:
    return object.path.read_text()


@action(target="POST /echoes")
def echo(text: str, password: SecretStr | None = None) -> list[str | None]:
    return [text, password and password.get_secret_value()[::-1]]


@action(target="POST /chats", group="api", limit=2)
def chat() -> None:
    raise Defer(3600, queue=True)


class Embedder(Worker):
    group = "api"
    limit = 5
    fair = True
    rate_per_key = "10/m"

    @action(target="POST /embeddings")
    def embed(self) -> None:
        pass
"""
DEBOUNCE = {"dedupKey": "k", "debounce": 3600}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sharing")
    (folder / "tasks.py").write_text(TASKS)
    command = [sys.executable, "-m", "actiond.cli", "keys", "create", "--role", "client"]
    keys = [subprocess.check_output([*command, name], cwd=folder, text=True) for name in "ab"]
    service = Service(folder, "tasks.py", "--workers", "1", "--max-waiting", "4000")
    service.a, service.b = (
        Http(service.port, headers={"Authorization": f"Bearer {key.strip()}"}) for key in keys
    )
    with closing(service.http), service.a, service.b:
        yield service
    service.kill()


def start_now(http, action):
    http.patch(action["execution"]["url"], json={"dispatch": {"delay": 0}}).raise_for_status()
    return http.finished(action)


def test_start_up_says_which_limit_holds_for_a_group(service):
    lines = wait_until(lambda: [line for line in service.log.splitlines() if "differ in" in line])
    assert "api" in lines[0] and "limit, so the lowest holds" in lines[0]


def test_a_deferral_holds_its_group_for_every_client(service):
    a, b = service.a, service.b
    a.until(a.submit("/chats"), lambda _, data: data["execution"].get("waitingFor") == "time")
    held = b.submit("/embeddings")
    b.run("/echoes", {"text": "another queue"})
    assert b.current(held)["execution"]["waitingFor"] == "limit"


@pytest.mark.parametrize("last", [{}, {"password": "second"}])
def test_a_debounced_action_gets_only_the_last_input_and_secret(service, last):
    first = service.a.submit("/echoes", {"text": "1", "password": "first", "dispatch": DEBOUNCE})
    second = service.a.submit("/echoes", {"text": "2", "dispatch": DEBOUNCE, **last})
    assert second["@id"] == first["@id"] and "second" not in json.dumps(second)
    assert start_now(service.a, first)["result"] == ["2", "dnoces" if last else None]


def test_a_debounced_action_gets_the_last_upload(service):
    def upload(text, debounce):
        form = {"action": json.dumps({"dispatch": DEBOUNCE | {"debounce": debounce}})}
        return service.a.submit("/reads", files={"object": ("a.txt", text)}, data=form)

    first = upload(b"first", 3600)
    assert upload(b"second", 0.1)["@id"] == first["@id"]
    assert service.a.finished(first)["result"] == "second"


def test_one_clients_backlog_neither_starves_nor_refuses_another(service):
    """This comes last, since it leaves the only worker busy."""
    a, b = service.a, service.b
    a.active(a.submit("/jobs", {"gate": "opened"}))
    endless = {"@type": "JobAction", "gate": "never", "dispatch": {"priority": 1000}}
    for _ in range(4):
        assert a.post("/actions", json=[endless] * 1000).is_success
    assert a.post("/actions", json=endless).status_code == 429
    action = b.submit("/jobs")
    (service.folder / "opened").touch()
    assert b.finished(action)["actionStatus"] == "CompletedActionStatus"
