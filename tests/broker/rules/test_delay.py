import pytest

from actiond.model.timestamps import timestamp
from tests.broker.harness import START, ids, refusal


@pytest.mark.parametrize(
    "dispatch",
    [{"delay": 60}, {"delay": "PT1M"}, {"notBefore": timestamp(START + 60), "delay": 5}],
)
def test_an_action_starts_no_sooner_than_its_time_and_holds_up_no_other(harness, dispatch):
    worker = harness.worker()
    action = harness.submit(priority=9, **dispatch)
    assert action["execution"]["notBefore"] == timestamp(START + 60)
    harness.submit({"n": 1})
    assert worker.drain() == [1]
    harness.restart(after=59.9)
    assert harness.waiting_for(action) == "time"
    harness.jump(0.2)
    assert worker.ids == ids(action)


def test_a_time_without_a_zone_is_refused(harness):
    harness.worker()
    assert "ambiguous" in refusal(harness.submit, notBefore="2030-01-01T10:00:00").detail


def test_more_than_one_step_of_actions_can_fall_due_together(harness):
    harness.pool(workers=0)
    harness.submit_batch(*[{"dispatch": {"delay": 5}}] * 1200)
    harness.jump(5)
    assert (harness.stats().delayed, harness.stats().waiting) == (0, 1200)
