"""A schedule goes on ticking while its workflows wait for a time or an answer."""

from tests.support.service import wait_until

TASKS = """
from actiond import Context, action

@action()
def remind(ctx: Context, how: str) -> None:
    ctx.wait("week", 604_800) if how == "time" else ctx.ask("approval", bool)
"""


def test_a_waiting_workflow_does_not_make_its_schedule_skip_a_tick(serve, tmp_path):
    (tmp_path / "tasks.py").write_text(TASKS)
    http = serve("tasks.py", "--workers", 1).http
    for how in ("time", "answer"):
        schedule = {"every": 1, "action": {"@type": "RemindAction", "how": how}}
        assert http.put(f"/schedules/{how}", json=schedule).is_success
    wait_until(lambda: all(each["made"] >= 2 for each in http.get("/schedules").json()))
