import re
from datetime import datetime, time
from decimal import Decimal
from typing import Annotated, Literal
from uuid import UUID

import pytest
from pydantic import BaseModel, Field, HttpUrl, create_model

from actiond.model.errors import SetupError
from tests.model.admitting import content, faults, job, submit


@pytest.mark.parametrize(
    ("annotation", "good", "bad"),
    [
        ("required", [0, False, "x", {"@id": "a"}], [None, "", [], [1, 2]]),
        ({"valueRequired": True, "valueMaxlength": 2}, ["éé", {"@id": "ab"}], ["abc", 5]),
        ("minlength=2", ["ab", {"@value": "ab", "@language": "en"}], ["a", "\ud800"]),
        (r"pattern=\d+|x", ["12", "x"], ["12a", "ax", "12\n"]),
        ("pattern='(a+)+ b'", ["aa b"], ["a" * 10_000]),
        ("min=1 max=5", [1, 4.5, "4"], [0, "6", "four", True, 10**400]),
        ("step=0.1", [0.3, 7], [0.35]),
        ("min=1 step=2", [1, "3", 10**30 + 1], [2, "4"]),
        ("multiple maxlength=1", [["a", "b"], []], [["a", "bc"]]),
        ("readonly value=x", ["x"], ["y"]),
        ("readonly", [], ["y"]),
        ("value= maxlength=2", ["ab"], ["abc"]),
        ("min = 1 max= 2 step=any", [1.25], [0, 3]),
    ],
)
def test_an_annotation_holds_and_values_come_back_as_sent(annotation, good, bad):
    action_type = job({"x-input": annotation})
    for value in good:
        assert content(submit(action_type, {"x": value})) == {"x": value}
    for value in bad:
        assert set(faults(submit, action_type, {"x": value})) in ({"/x"}, {"/x/1"})


def test_a_list_beside_its_annotation_is_the_options():
    action_type = job({"size": ["S", "M", {"@id": "urn:large"}], "size-input": ""})
    assert content(submit(action_type, {})) == {}
    assert content(submit(action_type, {"size": "urn:large"})) == {"size": "urn:large"}
    assert '["S", "M", "urn:large"]' in faults(submit, action_type, {"size": "XL"})["/size"]


def test_options_written_as_text_are_numbers_where_a_number_is_specified():
    action_type = job({"stars": ["1", "2"], "stars-input": "min=1"})
    assert [content(submit(action_type, {"stars": n}))["stars"] for n in (2, "2")] == [2, "2"]
    assert set(faults(submit, action_type, {"stars": 3})) == {"/stars"}


def test_a_number_sent_as_text_reaches_a_literal_as_the_number():
    model = create_model("Model", x=(Literal[1, 2], ...))
    assert model(**content(submit(job(inputs=model), {"x": "2"}))).x == 2


def test_an_empty_list_is_no_options():
    action_type = job({"tags": [], "tags-input": "multiple"})
    assert content(submit(action_type, {"tags": ["a"]})) == {"tags": ["a"]}


@pytest.mark.parametrize(
    ("annotation", "good", "bad"),
    [
        (HttpUrl, ["https://bücher.example/café au lait", "https://example.com/?a[]=1|2"], "nope"),
        (UUID, ["01940000000070008000000000000000"], "0194"),
        (datetime, ["2027-01-05t10:00:00z"], "2027-02-30T10:00:00Z"),
        (time, ["10:00:00z"], "25:00"),
        (re.Pattern, ["(?P<name>x)"], True),
        (Annotated[str, Field(pattern=r"^\w+\W[\w\]]+\\w$")], ["José 李]\\w"], "José!-\\w"),
        (dict[Annotated[str, Field(pattern=re.compile("^(?!x)"))], int], [{"a": 1}], "a"),
    ],
)
def test_what_a_type_takes_passes_as_input_and_as_result(annotation, good, bad):
    model = create_model("Model", x=(annotation, ...))
    action_type = job(inputs=model, result=model)
    for value in good:
        assert content(submit(action_type, {"x": value})) == {"x": value}
        assert action_type.output_faults({"result": model(x=value).model_dump(mode="json")}) == []
    assert set(faults(submit, action_type, {"x": bad})) == {"/x"}


def test_plain_properties_and_defaults_fill_in_but_documentation_does_not():
    action_type = job(
        {
            "@id": "urn:template",
            "description": "Does a job.",
            "actionStatus": "PotentialActionStatus",
            "target": "/jobs",
            "object": {"@type": "Movie", "name": "Up"},
            "keywords": ["a", "b"],
            "count-input": "required min=1 value=2",
        }
    )
    submission = submit(action_type, {"object": {"name": "Cars"}})
    assert submission.iri == "urn:uuid:1"
    assert action_type.description == "Does a job."
    assert content(submission) == {
        "object": {"@type": "Movie", "name": "Cars"},
        "keywords": ["a", "b"],
        "count": 2,
    }


def test_another_node_gets_nothing_of_the_templates_node():
    action_type = job({"object": {"@id": "urn:ipod", "name": "iPod"}})
    sent = {"object": {"@id": "urn:zune"}}
    assert content(submit(action_type, sent)) == sent


def test_a_nodes_type_alone_satisfies_no_requirement():
    action_type = job({"object": {"@type": "Movie"}, "object-input": "required"})
    assert faults(submit, action_type, {}) == {"/object": "is required"}


def test_each_missing_property_has_its_own_fault():
    action_type = job({"a-input": "required", "b": {"c": {"d-input": "required"}}})
    assert set(faults(submit, action_type, {"dispatch": {"x": 1}})) == {
        "/a",
        "/b/c/d",
        "/dispatch/x",
    }


def test_an_optional_node_requires_its_properties_only_when_given():
    action_type = job({"object-input": "", "object": {"name-input": "required"}})
    assert content(submit(action_type, {})) == {}
    assert set(faults(submit, action_type, {"object": {}})) == {"/object/name"}


def test_outputs_are_checked_against_annotations_and_the_results_schema():
    class Result(BaseModel):
        count: int

    action_type = job({"result": {"tags-output": "required"}}, result=Result)
    assert action_type.output_faults({"result": {"tags": ["a", "b"], "count": 1}}) == []
    found = action_type.output_faults({"result": {"count": "many"}})
    assert {fault.pointer for fault in found} == {"/result/tags", "/result/count"}


def test_types_and_annotations_both_hold_in_one_published_schema():
    class Box(BaseModel):
        width: int

    class Inputs(BaseModel):
        box: Box
        price: Decimal = Decimal(1)

    action_type = job({"name-input": "maxlength=2"}, Inputs)
    assert set(faults(submit, action_type, {"box": {}, "name": "abc"})) == {"/box/width", "/name"}
    schema = action_type.input_schema
    assert list(schema["$defs"]) == ["Box"]
    assert schema["properties"]["name"]["maxLength"] == 2
    assert "priority" in schema["properties"]["dispatch"]["properties"]


def test_a_typed_parameter_goes_by_its_type_and_not_by_the_annotation_that_advertises_it():
    class Inputs(BaseModel):
        name: str

    action_type = job({"name-input": "required"}, Inputs)
    assert content(submit(action_type, {"name": ""})) == {"name": ""}
    assert faults(submit, action_type, {}) == {"/name": "is required"}


def test_a_recursive_type_has_one_shape_for_each_of_its_parts():
    class Tree(BaseModel):
        left: "Tree | None" = None
        right: "Tree | None" = None

    shape = job(inputs=Tree).shape
    assert shape.at(["left", "right", "left"]) is shape.at(["right", "left"])


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ({"x-input": "requierd"}, "x-input.*did you mean 'required'"),
        ({"a": {"x-input": {"valueRequierd": True}}}, "a.x-input.*'valueRequired'"),
        ({"a": {"x-input": "value=\ud800"}}, "a.x-input: has a lone surrogate"),
        ({"x-input": 5}, "PropertyValueSpecification"),
        ({"x-input": "maxlength=many"}, "valueMaxLength"),
        ({"x-input": "min=2 max=1"}, "no value fits"),
        ({"x-input": "step=0"}, "stepValue"),
        ({"x-input": "pattern=(?=a)"}, "lookaround"),
        ({"x-input": "max=1 value=2"}, "default of x"),
        ({"x-input": "name=q", "y-input": "name=q"}, "valueName 'q'"),
        ({"@type": "a/b"}, "cannot name"),
        ({"potentialAction": [{}, {}]}, "exactly one"),
        ({"target": "jobs"}, "must start with '/'"),
        ({"target": {"@type": "EntryPoint"}}, "urlTemplate"),
        ({"target": "FETCH /jobs"}, "httpMethod"),
        ({"target": "/actions"}, "built in"),
        ({"target": "/actions/{x}/cancel"}, "built in"),
        ({"target": "/jobs/{execution.id}"}, "the service sets"),
    ],
)
def test_a_bad_template_stops_start_up_with_the_cause(template, cause):
    with pytest.raises(SetupError, match=cause):
        job(template)
