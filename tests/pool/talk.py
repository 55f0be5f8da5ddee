"""The tests' side of the files through which tasks.py talks."""

import json
from pathlib import Path

from tests.support.service import wait_until

TASKS = Path(__file__).with_name("tasks.py")


def told(service, name):
    path = service.folder / name
    wait_until(path.exists, what=path)
    return json.loads(path.read_text())


def start(service, route, name, **properties):
    """Submit an action, and return it with what its handler tells once it runs."""
    action = service.http.submit(route, {"name": name, **properties})
    return action, told(service, name)


def release(service, name):
    (service.folder / f"{name}.go").touch()


def request_cancel(service, action, **parameters):
    response = service.http.post(action["execution"]["url"] + "/cancel", params=parameters)
    assert response.is_success, response.text


def status(action):
    return action["actionStatus"].removesuffix("ActionStatus")


def cancel(service, action, **parameters):
    request_cancel(service, action, **parameters)
    return status(service.http.finished(action))
