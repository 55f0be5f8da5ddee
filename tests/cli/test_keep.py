"""A start that forgets `--keep` removes nothing that the last `--keep` would have kept."""

from datetime import datetime

import pytest

from tests.docs.manual import ROOT

TASKS = ROOT / "workers/examples/tasks.py"


@pytest.mark.parametrize(
    ("first", "second", "days"),
    [("forever", None, None), ("90d", None, 90), ("1d", None, 30), ("forever", "7d", 7)],
)
def test_the_default_yields_to_a_longer_keep_given_before(serve, first, second, days):
    service = serve(TASKS, "--keep", first)
    action = service.http.run("/counts/ada", {"steps": 0})
    service.kill()
    action = serve(TASKS, *(["--keep", second] if second else [])).http.current(action)
    until = action["execution"].get("keptUntil")
    kept = until and datetime.fromisoformat(until) - datetime.fromisoformat(action["endTime"])
    assert (kept and round(kept.total_seconds() / 86400)) == days
