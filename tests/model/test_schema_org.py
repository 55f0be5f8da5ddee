import json
from pathlib import Path

import pytest

from actiond.model.templates.action_type import ActionType
from actiond.model.templates.catalog import Catalog
from tests.model.admitting import content, define, faults, request, submit
from tests.support.shared_data import SHARED_DATA, needs_shared_data

UPDATE = json.loads((Path(__file__).parents[1] / "gateway/put_template.json").read_text())
PHOTO = "http://example.com/photo-17"


def load(name):
    return json.loads((SHARED_DATA / "specs" / name).read_text())


def worked_example(name):
    (example,) = (each for each in load("schemaorg-actions-overview.json") if name in each["name"])
    return ActionType(define(example["template"])), example


@pytest.mark.parametrize("path", ["/photo-17", "/http%3A%2F%2Fexample.com%2Fphoto-17"])
@pytest.mark.parametrize("photo", [PHOTO, {"@id": PHOTO, "@type": "ImageObject"}])
def test_a_put_to_an_objects_url_keeps_the_clients_type(path, photo):
    sent = {"@id": "urn:a", "@type": "CropAction", "agent": "urn:ada", "object": photo}
    submission = request(ActionType(define(UPDATE)), f"PUT {path}", sent)
    assert (submission.queue, submission.type) == ("Action", "CropAction")
    assert json.loads(submission.body).items() >= sent.items()


@pytest.mark.parametrize("origin", ["", "https://{tenant}.example.com", "https://{my-host}"])
def test_the_body_may_give_the_requests_own_url_on_any_host_that_the_template_leaves_open(origin):
    action_type = ActionType(define({"target": f"PUT {origin}/{{object}}"}))
    sent = {"object": "https://ada.example.com/photo-17"}
    assert content(request(action_type, "PUT /photo-17", sent)) == sent
    assert set(faults(request, action_type, "PUT /photo-18", sent)) == {"/object"}


def test_a_put_needs_its_inputs_and_gives_its_output():
    action_type = ActionType(define(UPDATE))
    found = faults(request, action_type, "PUT /photo-18", {"object": PHOTO})
    assert set(found) == {"/@id", "/@type", "/agent", "/object"}
    assert [fault.pointer for fault in action_type.output_faults({})] == ["/result/@id"]


@needs_shared_data
def test_the_search_example():
    action_type, _ = worked_example("Text search")
    assert content(request(action_type, "GET /search?q=the+search")) == {"query": "the search"}
    assert set(faults(request, action_type, "GET /search")) == {"/query"}
    assert set(faults(request, action_type, "GET /search?q=" + "x" * 101)) == {"/query"}


@needs_shared_data
def test_the_buy_example():
    action_type, example = worked_example("Product purchase")
    waiting = content(request(action_type, "POST /products/ipod/buy"))
    assert len(action_type.output_faults(waiting)) == 4
    assert action_type.output_faults(example["response"]) == []


@needs_shared_data
def test_the_review_example():
    action_type, example = worked_example("Movie review")
    sent = example["request"]["body"]
    assert content(request(action_type, "POST /review", sent)) == {
        "object": sent["object"] | {"@type": "Movie"},
        "result": sent["result"],
    }
    assert action_type.output_faults(example["response"]) == []
    assert set(faults(request, action_type, "POST /review")) == {
        "/object/url",
        "/result/reviewBody",
        "/result/reviewRating/ratingValue",
    }


@needs_shared_data
def test_targets_for_apps_are_listed_and_not_served():
    action_type, _ = worked_example("Multiple platform")
    assert len(action_type.template["target"]) == 5
    assert [each.openapi_path for each in action_type.entry_points] == ["/r/6/92204"]


@needs_shared_data
def test_the_example_actions_come_back_unchanged():
    documents = [each["document"] for each in load("schemaorg-actions.json")]
    assert len(documents) == 134
    catalog = Catalog(define({"@type": name}) for name in {each["@type"] for each in documents})
    for document in documents:
        stored = json.loads(submit(catalog.type_for(document), document).body)
        assert stored == {"@id": "urn:uuid:1"} | document
