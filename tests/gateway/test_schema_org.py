import json
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest

from tests.gateway.checks import new_iri, pointers
from tests.support.shared_data import SHARED_DATA, needs_shared_data

pytestmark = needs_shared_data

SPECS = SHARED_DATA / "specs"
WAIT = {"Prefer": "wait=30"}
A_WORKER_FOR_EACH_TYPE = """
from actiond import Worker

for name in {names!r}:
    members = dict(template={{"@type": name}}, handle_action=lambda self, action, ctx: action)
    globals()[name] = type(name, (Worker,), members | dict(__module__=__name__))
"""


@pytest.fixture(scope="module")
def http(serve_for_module):
    tasks = Path(__file__).with_name("schema_org_tasks.py")
    return serve_for_module(tasks, "--workers", 1, env={"SPECS": str(SPECS)}).http


def send_worked_request(http, name, **options):
    entries = json.loads((SPECS / "schemaorg-actions-overview.json").read_text())
    request = next(entry["request"] for entry in entries if name in entry["name"])
    path = httpx.URL(request["url"]).raw_path.decode()
    response = http.request(request["method"], path, json=request.get("body"), **options)
    assert response.status_code == 200, response.text
    assert response.json()["actionStatus"] == "CompletedActionStatus", response.text
    return response


def test_the_search_link_waits_unasked(http):
    assert send_worked_request(http, "Text search").json()["result"] == "THE SEARCH"
    assert pointers(http.get("/search", params={"q": "x" * 101})) == ["/query"]


def test_the_purchase_needs_no_body_and_answers_in_its_content_type(http):
    response = send_worked_request(http, "Product purchase", headers=WAIT)
    assert response.headers["content-type"] == "application/ld+json"
    assert response.json()["result"]["@type"] == "Order"


def test_the_review_takes_inputs_under_its_result(http):
    result = send_worked_request(http, "Movie review", headers=WAIT).json()["result"]
    assert (result["reviewBody"], result["url"]) == (
        "yada, yada, yada",
        "http://example.com/reviews/abc",
    )


@pytest.mark.parametrize("object_id", ["photo-17", "http://example.com/photo-17"])
def test_a_put_names_its_object_in_the_path_and_keeps_the_clients_type(http, object_id):
    body = {"@id": new_iri(), "@type": "LikeAction", "agent": "http://example.com/ada"}
    action = http.put(f"/{quote(object_id, safe='')}", json=body, headers=WAIT).json()
    assert (action["@type"], action["actionStatus"]) == ("LikeAction", "CompletedActionStatus")
    assert action["object"] in (object_id, {"@id": object_id})


def test_every_example_action_comes_back_unchanged(serve, tmp_path):
    examples = json.loads((SPECS / "schemaorg-actions.json").read_text())
    documents = [example["document"] for example in examples]
    names = sorted({document["@type"] for document in documents})
    (tmp_path / "tasks.py").write_text(A_WORKER_FOR_EACH_TYPE.format(names=names))
    http = serve("tasks.py", "--workers", 1).http
    assert len(documents) == 134
    for document in documents:
        action = http.run("/actions", document)
        assert action["actionStatus"] == "CompletedActionStatus"
        sent = {k: v for k, v in document.items() if k not in ("actionStatus", "error")}
        assert {name: action.get(name) for name in sent} == sent
