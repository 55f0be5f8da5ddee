import itertools
import json

from tests.broker.harness import definition, ids


def test_filters_combine_and_the_newest_comes_first(harness):
    worker = harness.worker()
    harness.pool(definition("OtherAction"), workers=0)
    parent = harness.submit()
    kinds = list(itertools.product(["JobAction", "OtherAction"], ["urn:a", "urn:b"]))
    documents = [{"@type": kind, "agent": agent} for kind, agent in kinds] * 2
    worker.end(next_actions=tuple(map(json.dumps, documents)))
    harness.cancel(harness.submit_batch(*documents)[2])
    everything = harness.listed()
    assert (len(everything), ids(everything[-1])) == (17, ids(parent))
    statuses = [None, *{action["actionStatus"] for action in everything}]
    for kind, agent, of, status in itertools.product(
        [None, "JobAction", "AbsentAction"], [None, "urn:a"], [None, parent["@id"]], statuses
    ):
        assert harness.listed(type=kind, agent=agent, parent=of, status=status) == [
            action
            for action in everything
            if kind in (None, action["@type"])
            and agent in (None, action.get("agent"))
            and of in (None, action["execution"].get("parent"))
            and status in (None, action["actionStatus"])
        ]
