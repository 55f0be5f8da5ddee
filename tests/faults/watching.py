"""What the fault tests ask about the handlers in tasks.py and their actions."""

from pathlib import Path

from tests.pool.talk import status
from tests.support.service import wait_until

TASKS = Path(__file__).with_name("tasks.py")


def journal(service, name):
    path = service.folder / f"{name}.journal"
    return path.read_text().splitlines() if path.exists() else []


def pid_of(service, name):
    """The process that first ran the handler of this name, once one has."""
    return int(wait_until(lambda: journal(service, name), what=f"{name} to begin")[0])


def begin(service, route, name, **properties):
    action = service.http.submit(route, {"name": name, **properties})
    pid = pid_of(service, name)
    service.http.active(action)
    return action, pid


def ending(service, action):
    """How it ended (a status, or its error's name), and in which attempt."""
    done = service.http.finished(action)
    return done.get("error", {}).get("name", status(done)), done["execution"].get("attempt", 0)


def flood_numbers(frames):
    """The number of each event that `flood` began, in the order received."""
    events = [each["data"] for each in frames if each["event"] == "progress"]
    return [int(each["description"].split()[0]) for each in events if "endDate" not in each]
