import json

import pytest

from actiond.model.errors import SetupError
from actiond.model.routing.url_template import UrlTemplate
from actiond.model.templates.action_type import ActionType
from actiond.model.templates.catalog import Catalog
from actiond.model.templates.definition import Definition
from tests.model.admitting import CONTEXT, define, faults, job


def catalog_of(**targets):
    return Catalog(define({"@type": name, "target": url}) for name, url in targets.items())


@pytest.mark.parametrize(
    ("template", "route"),
    [
        ({"@type": "ResizeImageAction"}, "POST /resize-image"),
        ({"@type": "https://example.com/terms#OCRPageAction"}, "POST /ocr-page"),
        ({}, "POST /action"),
        ({"target": "/find{?q}"}, "GET /find{?q}"),
        ({"target": {"urlTemplate": "/find{?q}"}}, "POST /find{?q}"),
        (
            {"target": ["android-app://a/b", {"urlTemplate": "/{x}", "httpMethod": "put"}]},
            "PUT /{x}",
        ),
    ],
)
def test_a_template_gets_its_route(template, route):
    assert [str(each) for each in ActionType(define(template)).entry_points] == [route]


def test_parameters_have_names_that_generated_clients_can_use():
    action_type = job({"target": "/a/{object.@id}{/n}?for={q}", "query-input": "required name=q"})
    (entry_point,) = action_type.entry_points
    assert entry_point.openapi_path == "/a/{object_id}/{n}"
    assert [(p.url_name, p.location, p.path, p.required) for p in entry_point.parameters] == [
        ("object.@id", "path", ("object", "@id"), True),
        ("n", "path", ("n",), True),
        ("for", "query", ("query",), True),
    ]


def test_the_template_with_more_literal_text_wins():
    catalog = catalog_of(A="/{+rest}", B="/a/{x}", C="/a/new", D="/a/{x}?v=2", E="PUT /a/{x}")
    requests = [("/b/c/d", ""), ("/a/old", ""), ("/a/new", ""), ("/a/old", "v=2")]
    assert [catalog.match("POST", *each)[0].action_type.name for each in requests] == list("ABCD")
    assert catalog.match("GET", "/a/old", "") is None
    assert catalog.allowed_methods("/a/old", "") == ["POST", "PUT"]


def test_one_template_is_tried_however_many_types_there_are(monkeypatch):
    catalog = catalog_of(**{f"T{n}": f"/{{tenant}}/job{n}" for n in range(1000)})
    tried = []
    monkeypatch.setattr(UrlTemplate, "match", lambda url, *_: tried.append(url.text))
    catalog.match("POST", "/acme/job500", "")
    assert tried == ["/{tenant}/job500"]


def test_two_types_cannot_claim_one_route_or_object_type():
    with pytest.raises(SetupError, match=r"B .* and A .* one route"):
        catalog_of(A="/a/{x}", B="https://example.com/a/{y}")
    with pytest.raises(SetupError, match="Movie"):
        Catalog(define({"@type": name}, object_types=["Movie"]) for name in "AB")


def test_only_changed_types_are_compiled_again():
    first = catalog_of(A="/a", B="/b")
    second = Catalog([first.types["A"].definition, define({"@type": "B"}, retries=1)], first)
    assert second.types["A"] is first.types["A"]
    assert second.types["B"].policy.retries == 1


@pytest.mark.parametrize(
    "document",
    [
        {"@type": ["Thing", "http://schema.org/WatchAction"]},
        {"@context": CONTEXT, "@graph": [{"type": "schema:WatchAction"}]},
        {"@type": "Action", "object": {"@type": "Movie"}},
        {"schema:object": [{"@type": ["Thing", "schema:Movie"]}]},
    ],
)
def test_a_document_finds_its_type(document):
    catalog = Catalog([define({"@type": "WatchAction"}, object_types=["Movie"]), define({})])
    assert catalog.type_for(document).name == "WatchAction"


def test_an_unknown_type_lists_the_known_ones_unless_a_template_takes_any():
    known = [define({"@type": "BuyAction"}), define({"@type": "WatchAction"})]
    detail = faults(Catalog(known).type_for, {"@type": "WachAction"})["/@type"]
    assert "did you mean 'WatchAction'" in detail
    assert "BuyAction, WatchAction" in detail
    catalog = Catalog([*known, define({"@type-input": "required"})])
    assert catalog.type_for({"@type": "WachAction"}).name == "Action"


def test_a_reference_to_another_document_is_not_followed(tmp_path):
    (tmp_path / "schema.json").write_text("{}")
    schema = json.dumps({"$ref": (tmp_path / "schema.json").as_uri()})
    with pytest.raises(SetupError, match="JSON Schema is not valid"):
        ActionType(Definition("A", "{}", schema))
