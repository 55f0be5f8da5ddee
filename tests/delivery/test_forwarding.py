import json
from urllib.parse import parse_qs

import pytest

from tests.delivery.conftest import REMOTE_KEY, SITE_KEY
from tests.outbound.site import status


def forwarded(world, target, **properties):
    """The parent, and its next action once that has ended."""
    following = {"@type": "ShelveAction", "target": target, **properties}
    parent = world.http.run("/chain", {"following": following, "agent": "urn:me"})
    return parent, world.http.finished(world.http.get(f"/actions/{parent['result']}").json())


def test_one_actiond_forwards_a_next_action_to_a_second(world):
    url = f"http://{world.remote.host}/shelves/{{shelf}}"
    target = {"@type": "EntryPoint", "httpMethod": "PUT", "urlTemplate": url}
    parent, here = forwarded(world, target, shelf="top left", title="Émile")
    assert here["actionStatus"] == "CompletedActionStatus", here
    assert here["@type"] == "ShelveAction" and here["execution"]["parent"] == parent["@id"]
    assert parent["execution"]["next"] == [here["@id"]]
    assert here["@id"] in world.http.get("/actions?type=ShelveAction").text
    there = world.remote.http.finished(world.remote.http.get(here["result"]["url"]).json())
    assert (there["@id"], there["agent"]) == (here["@id"], "urn:me")
    assert there["result"] == "Émile is on top left"
    assert REMOTE_KEY not in json.dumps(list(world.http.events(here)))


def test_the_second_services_refusal_is_the_error(world):
    _, here = forwarded(world, f"http://{world.remote.host}/actions", shelf="top")
    assert "answered 422: /title: is required" in here["error"]["description"]
    assert here["execution"]["attempt"] == 1


def test_a_resend_has_the_same_content(world):
    url = world.site.route("/resent", status(503), status(202))
    _, here = forwarded(world, url + "{?title}", title="a&b")
    first, second = world.site.got("/resent")
    assert first.body == second.body and second.path == "/resent?title=a%26b"
    assert json.loads(first.body).keys() == {"@context", "@id", "@type", "agent", "title"}
    assert second.headers["Authorization"] == f"Bearer {SITE_KEY}"
    assert here["result"] == {"status": 202}


def test_a_form_is_sent_as_a_form(world):
    form = "application/x-www-form-urlencoded"
    target = {"urlTemplate": world.site.url + "/form", "encodingType": form}
    forwarded(world, target, object={"name": "é"}, tags=[1, True])
    [request] = world.site.got("/form")
    fields = parse_qs(request.body.decode())
    assert request.headers["Content-Type"] == form
    assert (fields["object.name"], fields["tags"]) == (["é"], ["1", "true"])


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        ("BARRED/a", "--allow-host"),
        ("SITE/{missing}", "needs the property"),
        ("SITE/a/{shelf}/b", "would change the path"),
        ("SITE/{shelf", "malformed"),
        ("TRACE SITE/a", "httpMethod"),
    ],
)
def test_a_target_that_cannot_be_followed_is_recorded_as_failed(world, target, reason):
    target = target.replace("BARRED", world.barred.url).replace("SITE", world.site.url)
    _, here = forwarded(world, target, shelf="..")
    assert reason in here["error"]["description"]
    assert not world.barred.requests


def test_a_type_that_is_served_here_stays_here(world):
    _, here = forwarded(world, world.site.url + "/unused", text="home", **{"@type": "EchoAction"})
    assert here["result"] == "home" and not world.site.got("/unused")
