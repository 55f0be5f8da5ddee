import json
from itertools import count, takewhile

import pytest
from httpx_sse import connect_sse
from standardwebhooks import Webhook

from actiond.broker.actions.backoff import retry_wait
from actiond.delivery.settings import parse_settings
from actiond.model.action.record import Record
from actiond.model.errors import SetupError
from actiond.model.templates.built_in import CALLBACK_QUEUE, DELIVERY_POLICY, FORWARD_QUEUE
from tests.delivery.conftest import HERE, REMOTE_KEY, SECRET, outcome
from tests.outbound.site import HANG, Site, redirect, status
from tests.support.service import is_running, wait_until


def verified(request):
    return Webhook(SECRET).verify(request.body, dict(request.headers))


def calling(url, **properties):
    return {"dispatch": {"callback": url}, **properties}


def test_the_final_action_arrives_signed(world):
    action = world.http.run("/echo", calling(world.site.url + "/signed", text="héllo"))
    [request] = world.site.wait_for("/signed")
    final = verified(request)
    assert (final["@id"], final["result"]) == (action["@id"], "héllo")
    assert final["actionStatus"] == "CompletedActionStatus"
    assert "token" not in final["execution"] and "Authorization" not in request.headers
    assert outcome(world.http, action) == {"status": "delivered", "attempts": 1}


def test_a_failure_arrives_without_its_stack_and_is_retried_under_one_id(world):
    url = world.site.route("/retried", status(500), status(204))
    action = world.http.run("/fail", calling(url + "?hidden-query"))
    first, second = world.site.wait_for("/retried", 2)
    assert "stack" in action["error"]
    assert verified(second)["error"].keys() == {"@type", "name", "description"}
    assert (first.headers["webhook-id"], first.body) == (second.headers["webhook-id"], second.body)
    assert outcome(world.http, action) == {"status": "delivered", "attempts": 2}
    assert "/retried answered 500" in world.service.log
    assert "hidden-query" not in world.service.log


def test_a_host_that_is_not_allowed_is_refused_at_submit_and_at_patch(world):
    waiting = world.http.submit("/echo", {"dispatch": {"delay": 600}})
    url, barred = waiting["execution"]["url"], calling(world.barred.url)
    for answer in (world.http.post("/echo", json=barred), world.http.patch(url, json=barred)):
        assert answer.status_code == 422
        assert f"--allow-host {world.barred.host}" in answer.text
    world.http.patch(url, json=calling(world.site.url + "/patched"))
    world.http.post(url + "/cancel")
    [request] = world.site.wait_for("/patched")
    assert verified(request)["actionStatus"] == "CanceledActionStatus"


def test_a_redirect_to_a_host_that_is_not_allowed_fails_the_callback(world):
    url = world.site.route("/moved", redirect(world.barred.url))
    callback = outcome(world.http, world.http.run("/echo", calling(url)))
    assert callback["status"] == "failed" and "--allow-host" in callback["error"]
    assert not world.barred.requests


def test_a_slow_or_dead_receiver_holds_up_nothing_and_its_deliveries_are_hidden(world):
    http, hanging = world.http, world.slow.route("/hangs", HANG)
    dead = world.site.route("/dead", status(503))
    batch = [calling(url, **{"@type": "EchoAction"}) for url in [hanging] * 600 + [dead] * 5]
    held = http.post("/actions", json=batch).json()[599]
    assert http.finished(held)["execution"]["callback"] == {"status": "pending", "attempts": 0}
    world.site.wait_for("/dead", 5)
    action = http.run("/echo", calling(world.site.url + "/lively"))
    assert outcome(http, action)["status"] == "delivered"
    assert len(world.slow.requests) == 8
    assert http.delete(held["execution"]["url"]).status_code == 409

    lists = ("/actions", "/actions?status=PotentialActionStatus")
    for path in ("/", "/queues", "/pools", "/openapi.json", *lists):
        answer = http.get(path)
        assert answer.status_code == 200 and CALLBACK_QUEUE not in answer.text, path
    assert FORWARD_QUEUE not in http.get("/queues").text
    banner = world.service.log.partition("actiond is ready")[2].partition("Try it")[0]
    assert "EchoAction" in banner and "actiond." not in banner

    world.site.route("/dead", status(410))
    world.slow.released.set()
    assert outcome(http, held)["status"] == "delivered"
    assert http.delete(held["execution"]["url"]).is_success


@pytest.mark.parametrize("queue", [CALLBACK_QUEUE, FORWARD_QUEUE])
def test_nobody_submits_to_a_built_in_queue(world, queue):
    http = world.http
    assert http.post("/actions", json={"@type": queue}).status_code == 422
    assert http.put(f"/queues/{queue}").status_code == 422
    assert http.post(f"/queues/{queue}/pause").status_code == 404
    iri = http.run("/chain", {"following": {"@type": queue}})["result"]
    assert "is unknown" in http.get(f"/actions/{iri}").json()["error"]["description"]


def test_the_event_stream_shows_no_delivery(world):
    http = world.http
    with connect_sse(http, "GET", "/events") as source:
        outcome(http, http.run("/echo", calling(world.site.url + "/unseen")))
        http.submit("/echo", {"text": "the last"})
        texts = (event.data for event in source.iter_sse())
        seen = "".join(takewhile(lambda text: "the last" not in text, texts))
    assert "/unseen" in seen and CALLBACK_QUEUE not in seen


def test_retries_go_on_for_a_day():
    record = Record(1, "", "", CALLBACK_QUEUE, "", 0, "active", 0)
    waits = (retry_wait(record, DELIVERY_POLICY, n) for n in count(1))
    assert 24 <= sum(takewhile(bool, waits)) / 3600 < 25


def test_secrets_reach_the_delivery_pool_alone(world):
    pool = world.service.part("pool")
    for process in (pool, *pool.children(recursive=True)):
        assert REMOTE_KEY not in json.dumps(process.environ())
        assert SECRET[6:] not in json.dumps(process.environ())
    for text in (world.service.log, *(" ".join(p.cmdline()) for p in world.service.processes())):
        assert REMOTE_KEY not in text and SECRET[6:] not in text
    assert not [
        each for each in world.remote.processes() if "actiond delivery" in " ".join(each.cmdline())
    ]


def test_a_callback_survives_a_killed_broker_and_outlasts_retention(start_cluster):
    with Site() as site:
        options = ["--allow-host", site.host, "--webhook-secret", SECRET, "--keep", "0.1s"]
        cluster = start_cluster(options)
        cluster.add_pool(HERE / "tasks.py")
        http = cluster.http
        action = http.submit("/echo", calling(site.route("/later", status(503)), text="kept"))
        plain = http.submit("/echo", {})
        wait_until(lambda: http.get(plain["execution"]["url"]).status_code == 404)
        wait_until(lambda: "error" in http.current(action)["execution"]["callback"])
        cluster.broker.kill()
        before = len(site.requests)
        site.route("/later", status(200))
        cluster.broker.start()
        request = site.wait_for("/later", before + 1)[-1]
        assert verified(request)["result"] == "kept"
        assert request.headers["webhook-id"] == site.requests[0].headers["webhook-id"]
        wait_until(lambda: http.get(action["execution"]["url"]).status_code == 404)
        processes = cluster.broker.processes()
        assert cluster.broker.stop() == 0
        wait_until(lambda: not any(is_running(each.pid) for each in processes))


@pytest.mark.parametrize(
    ("secret", "keys"), [("hush hush!", []), (None, ["hush"]), (None, ["*.a.example=hush"])]
)
def test_a_bad_secret_is_refused_and_not_repeated(secret, keys):
    with pytest.raises(SetupError, match=r"--webhook-secret|--forward-key") as refusal:
        parse_settings((), secret, keys)
    assert "hush" not in str(refusal.value)
