import json

import pytest

from tests.gateway.checks import STREAM, new_iri, pointers, problem

WAIT = {"Prefer": "wait=30"}


def test_a_submit_is_202_with_a_location_until_it_is_finished(http, gate):
    response = http.post("/gates", json={"opens": str(gate)})
    assert response.status_code == 202
    assert response.headers["content-type"] == "application/json"
    assert response.headers["location"] == response.json()["execution"]["url"]
    assert http.get(response.headers["location"]).json()["@id"] == response.json()["@id"]


def test_a_wait_answers_200_with_the_result(http):
    response = http.post("/counts/a%2Fda", json={"steps": 2}, headers=WAIT)
    assert response.status_code == 200
    assert (response.json()["name"], response.json()["result"]) == ("a/da", {"counted": 2})


@pytest.mark.parametrize("prefer", ["wait=0.1", 'x, Wait = "0.1"; y', "wait=soon", "wait=-1"])
def test_a_wait_that_runs_out_or_cannot_be_read_answers_202(http, gate, prefer):
    response = http.post("/gates", json={"opens": str(gate)}, headers={"Prefer": prefer})
    assert response.status_code == 202


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_body_is_json_whatever_its_content_type(http, encoding):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    body = '{"text": "é"}'.encode(encoding)
    assert http.post("/echo", content=body, headers=headers).json()["text"] == "é"


def test_no_body_is_an_empty_action(http):
    assert http.run("/echo")["result"] == {"text": ""}


def test_what_the_service_does_not_read_comes_back_as_sent(http):
    extra = {"big": 10**40, "nul": "\u0000", "half": "\ud800", "nested": [{"id": 1}]}
    action = http.finished(http.post("/echo", content=json.dumps({"shop:extra": extra})).json())
    assert action["shop:extra"] == extra


@pytest.mark.parametrize(
    ("accept", "kind"),
    [
        ("application/ld+json", "application/ld+json"),
        ("*/*", "application/json"),
        ("application/json, text/event-stream", "application/json"),
        ("text/event-stream;q=0, application/ld+json;q=0.5", "application/ld+json"),
    ],
)
def test_accept_chooses_the_media_type(http, accept, kind):
    assert http.post("/echo", headers={"Accept": accept}).headers["content-type"] == kind


def test_an_id_sent_again_adds_nothing_unless_the_content_differs(http):
    body = {"@id": new_iri(), "text": "once"}
    first = http.submit("/echo", body)
    again = http.submit("/echo", body, headers=WAIT)
    assert "duplicate" not in first["execution"]
    assert again["execution"]["duplicate"] is True
    assert again["execution"]["id"] == first["execution"]["id"]
    problem(http.post("/echo", json=body | {"text": "twice"}), 422)


def test_an_idempotency_key_stands_in_for_each_id_of_a_batch(http):
    batch, headers = [{"@type": "EchoAction"}] * 2, {"Idempotency-Key": new_iri()}
    first, again = (http.submit("/actions", batch, headers=headers) for _ in range(2))
    assert len({action["@id"] for action in first}) == 2
    assert [action["@id"] for action in again] == [action["@id"] for action in first]
    assert all(action["execution"]["duplicate"] for action in again)


def test_a_batch_is_answered_in_order(http):
    batch = [{"@type": "EchoAction", "text": str(number)} for number in range(20)]
    response = http.post("/actions", json=batch, headers=WAIT)
    assert response.status_code == 200
    assert [each["result"]["text"] for each in response.json()] == [str(n) for n in range(20)]
    assert http.submit("/actions", []) == []


def test_a_batch_with_faults_lists_them_all_and_stores_nothing(http):
    good = {"@type": "EchoAction", "@id": new_iri()}
    batch = [good, {"@type": "CountAction", "name": "a", "steps": -1}, 7, good | {"text": []}]
    assert pointers(http.post("/actions", json=batch)) == ["/1/steps", "/2", "/3/text"]
    assert http.get("/actions", params={"id": good["@id"]}).json()["itemListElement"] == []


def test_a_batch_cannot_be_streamed_or_sent_to_an_entry_point(http):
    problem(http.post("/actions", json=[{"@type": "EchoAction"}], headers=STREAM), 406)
    assert "POST /actions" in problem(http.post("/echo", json=[{}]), 422)["detail"]


def test_a_cancel_action_cancels_its_object_alone_or_in_a_batch(http, gate):
    first, second = (http.submit("/gates", {"opens": str(gate)}) for _ in range(2))
    alone = http.submit("/actions", {"@type": "CancelAction", "object": first["@id"]}, headers=WAIT)
    batch = [{"@type": "CancelAction", "object": {"@id": second["@id"]}}, {"@type": "EchoAction"}]
    canceled, echoed = http.submit("/actions", batch, headers=WAIT)
    assert (alone["@id"], alone["actionStatus"]) == (first["@id"], "CanceledActionStatus")
    assert (canceled["@id"], canceled["actionStatus"]) == (second["@id"], "CanceledActionStatus")
    assert echoed["actionStatus"] == "CompletedActionStatus"
    problem(http.post("/actions", json={"@type": "CancelAction", "object": new_iri()}), 422)


def test_a_form_fills_dotted_properties_where_the_entry_point_takes_one(http):
    sent = {"object.name": "Zoë & co"}
    assert http.post("/register", data=sent).json()["object"]["name"] == "Zoë & co"
    assert http.submit("/register", {"object": {"name": "Ada"}})["object"]["name"] == "Ada"
    problem(http.post("/register", content=b"object.name=%FF"), 400)


def test_an_unknown_type_lists_the_known_ones(http):
    assert "CountAction" in str(problem(http.post("/actions", json={"@type": "Nope"}), 422))


@pytest.mark.parametrize(
    ("body", "status"),
    [(b'{"text": ', 400), (b"\xff\xff\xff", 400), (b'{"a": NaN}', 400), (b'"text"', 422)],
)
def test_a_body_that_is_not_a_json_object_is_refused(http, body, status):
    problem(http.post("/echo", content=body), status)


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(
    ("path", "body", "option"),
    [
        ("/echo", {"text": "x" * 50_000}, "--max-action-size"),
        ("/actions", {"@type": "EchoAction", "text": "x" * 50_000}, "--max-action-size"),
        ("/actions", [{"@type": "EchoAction", "text": "x" * 50_000}], "--max-action-size"),
        ("/actions", [{"@type": "EchoAction", "text": "x" * 20_000}] * 11, "--max-batch-size"),
        ("/actions", [{"@type": "EchoAction"}] * 21, "--max-batch)"),
    ],
)
def test_a_body_past_a_limit_is_a_413_that_names_it(http, path, body, option, chunked):
    content = json.dumps(body).encode()
    response = http.post(path, content=iter([content]) if chunked else content)
    assert option in problem(response, 413)["detail"]


def test_a_batch_may_be_larger_than_one_action(http):
    assert len(http.submit("/actions", [{"@type": "EchoAction", "text": "x" * 20_000}] * 5)) == 5


def test_an_offer_to_upgrade_to_http2_does_not_lose_the_body(http):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}
    assert http.submit("/echo", {"text": "kept"}, headers=offer)["text"] == "kept"
