"""Helpers that inspect the handlers in tasks.py and their actions."""

from pathlib import Path

from tests.pool.talk import status
from tests.support.service import wait_until

TASKS = Path(__file__).with_name("tasks.py")


def journal(service, name):
    path = service.folder / f"{name}.journal"
    return path.read_text().splitlines() if path.exists() else []


def pid_of(service, name):
    """Wait until the handler of this name has run, and return its first process."""
    return int(wait_until(lambda: journal(service, name), what=f"{name} to begin")[0])


def begin(service, route, name, **properties):
    action = service.http.submit(route, {"name": name, **properties})
    pid = pid_of(service, name)
    service.http.active(action)
    return action, pid


def outcome(service, action):
    """Return the action's final status or error name, and its attempt number."""
    done = service.http.finished(action)
    return done.get("error", {}).get("name", status(done)), done["execution"].get("attempt", 0)


def flood_numbers(frames):
    """Return the number at the start of each event from `flood`, in the order received."""
    events = [each["data"] for each in frames if each["event"] == "progress"]
    return [int(each["description"].split()[0]) for each in events if "endDate" not in each]
