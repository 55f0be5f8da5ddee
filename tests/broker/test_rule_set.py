"""The rule set skips rules for speed, by what each rule declares."""

import pytest

from actiond.broker.rules.base import Rule
from tests.broker.harness import definition


@pytest.mark.parametrize("hook", ["moved", "available_slots"])
def test_a_rule_that_would_never_be_called_cannot_be_defined(hook):
    with pytest.raises(TypeError, match=f"Forgetful.{hook} would never be called"):
        type("Forgetful", (Rule,), {hook: lambda *_: None})


def follow_too(harness, kind):
    engine = harness.engine
    engine.rules.set_rules([*engine.rules.all.values(), kind(engine.state, engine.operations)])


def test_a_new_rule_hears_of_the_actions_that_it_declares(harness):
    heard = []

    class Agents(Rule):
        record_fields = ("agent",)

        def moved(self, record, previous):
            heard.append((record.agent, record.phase))

    harness.pool(workers=0)
    follow_too(harness, Agents)
    harness.submit()
    harness.submit({"agent": "urn:ada"})
    assert heard == [("urn:ada", "ready")]


def test_a_new_rule_bounds_the_queues_that_it_declares(harness):
    class Closed(Rule):
        policy_options = ("timeout",)

        def available_slots(self, queue):
            return 0

    follow_too(harness, Closed)
    harness.pool(definition(timeout=5), definition("OpenAction"))
    held, free = harness.submit(), harness.submit({"@type": "OpenAction"})
    assert (harness.waiting_for(held), harness.status(free)) == ("limit", "Active")
