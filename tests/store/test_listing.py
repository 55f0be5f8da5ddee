import itertools
from contextlib import closing

import pytest

from actiond.model.templates.definition import Definition
from actiond.wire import calls
from tests.broker.harness import Harness, definition, shown


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    harness = Harness(tmp_path_factory.mktemp("data"))
    any_type = Definition("Action", '{"@type-input": "required", "target": "/any"}')
    harness.pool(definition(), definition("MailAction"), any_type, workers=0)
    actions = []
    kinds = itertools.product(("JobAction", "MailAction", "LikeAction"), ("ada", "bob"), "xy")
    for number, (kind, owner, agent) in enumerate(list(kinds) * 3):
        [action] = harness.submit_batch({"@type": kind, "agent": f"urn:{agent}"}, owner=owner)
        actions.append((owner, harness.cancel(action) if number % 5 == 0 else action))
    yield harness, actions[::-1]
    harness.close()


@pytest.mark.parametrize("owner", [None, "ada"])
@pytest.mark.parametrize("agent", [None, "urn:x"])
@pytest.mark.parametrize("status", [None, "CanceledActionStatus", "PotentialActionStatus"])
@pytest.mark.parametrize("kind", [None, "MailAction", "LikeAction", "UnknownAction"])
def test_pages_hold_exactly_what_matches_newest_first(filled, kind, status, agent, owner):
    harness, actions = filled
    caller = {"owner": owner, "operator": False} if owner else {}
    wanted = calls.Filter(type=kind, status=status, agent=agent)
    page = harness.call(calls.ListActions(wanted, 4), **caller)
    listed = page.actions
    while page.next:
        page = harness.call(calls.ListActions(wanted, 4, page.next), **caller)
        listed += page.actions
    assert [shown(view) for view in listed] == [
        action
        for its_owner, action in actions
        if owner in (None, its_owner)
        and kind in (None, action["@type"])
        and status in (None, action["actionStatus"])
        and agent in (None, action["agent"])
    ]


def test_matches_are_found_between_long_runs_that_match_one_filter_only(tmp_path, store):
    runs = [("ada", "x", 1), ("bob", "x", 9), ("ada", "y", 20), ("ada", "x", 2), ("bob", "x", 3)]
    with closing(Harness(tmp_path, store=store)) as harness:
        harness.pool(workers=0)
        wanted = []
        for owner, agent, count in runs * 3:
            actions = harness.submit_batch(*[{"agent": f"urn:{agent}"}] * count, owner=owner)
            wanted += actions if (owner, agent) == ("ada", "x") else []
        for limit in range(1, len(wanted) + 2):
            call = calls.ListActions(calls.Filter(agent="urn:x"), limit)
            page = harness.call(call, owner="ada", operator=False)
            assert [shown(view) for view in page.actions] == wanted[::-1][:limit]
