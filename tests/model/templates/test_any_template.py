"""Whatever a template and an action hold, the answer is a value or one of our own errors."""

import json
from contextlib import suppress

import jsonschema_rs
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from actiond.model.errors import RequestError, SetupError
from actiond.model.templates.action_type import ActionType
from actiond.model.templates.catalog import Catalog
from actiond.model.templates.examples import example_of
from tests.model.admitting import define, job, submit
from tests.model.strategies import ATOMS, JSON, joined

seeded = settings(
    derandomize=True, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)

NAMES = st.sampled_from(
    ["a", "b", "object", "result", "url", "@id", "@type", "id", "type", "schema:a", "", "agent"]
) | st.sampled_from(["a", "b", "dispatch", "@value", "@context", "$ref", "items", "é", "\ud800"])
NUMBERS = st.sampled_from([0, 1, 2, -1, 0.1, 2.5, 1e-320, 1e308, 2**53 + 1, 2**64, 10**400])
PATTERNS = joined("a", ".", "*", "+", "(", ")", "|", r"\d", r"\c", "[", "]", "{9}", "$", "\\", "é")
LONG_FORM = st.fixed_dictionaries(
    {},
    optional={
        "valueRequired": st.booleans(),
        "multipleValues": st.booleans(),
        "readonlyValue": st.booleans(),
        "defaultValue": JSON,
        "valuePattern": PATTERNS,
        "valueName": NAMES,
    }
    | dict.fromkeys(["minValue", "maxValue", "stepValue", "valueMaxLength"], NUMBERS),
)
SHORT_FORM = st.lists(
    st.sampled_from(["required", "multiple", "readonly", "name=q", "value=a", "value", "value=''"])
    | st.builds("{}={}".format, st.sampled_from(["min", "max", "step", "minlength"]), NUMBERS)
    | st.builds("value={}".format, NUMBERS)
    | st.builds("pattern={}".format, PATTERNS),
    max_size=3,
).map(" ".join)


def nodes(values):
    annotations = st.builds(str.__add__, NAMES, st.sampled_from(["-input", "-input", "-output"]))
    return st.builds(
        dict.__or__,
        st.dictionaries(NAMES, values, max_size=2),
        st.dictionaries(annotations, SHORT_FORM | LONG_FORM, max_size=2),
    )


TEMPLATES = nodes(st.recursive(ATOMS, lambda v: nodes(v) | st.lists(v, max_size=2), max_leaves=3))
ACTIONS = st.dictionaries(
    NAMES,
    st.recursive(ATOMS, lambda v: st.dictionaries(NAMES, v) | st.lists(v), max_leaves=4),
    max_size=4,
)


def check_refusal(refusal):
    assert 400 <= refusal.status < 500
    for text in (refusal.detail, *(fault.detail for fault in refusal.faults)):
        assert 0 < len(text.encode()) < 5000
        assert "cannot be checked" not in text


@seeded
@given(TEMPLATES, st.lists(ACTIONS, max_size=3), st.dictionaries(NAMES, st.lists(ATOMS.map(str))))
def test_any_template_is_refused_or_judges_any_action(template, actions, texts):
    try:
        action_type = ActionType(define(template))
    except SetupError as error:
        assert "JSON Schema" not in str(error)  # The template's author wrote no schema.
        return
    assert jsonschema_rs.meta.is_valid(action_type.input_schema)
    example = example_of(action_type.input_schema, {})
    for action, fields in [(example, {}), ({}, texts), *((each, {}) for each in actions)]:
        try:
            stored = json.loads(submit(action_type, action, texts=fields).body)
        except RequestError as refusal:
            check_refusal(refusal)
        else:
            assert isinstance(stored["@id"], str)
            action_type.output_faults(stored)


@seeded
@given(
    joined("required", "min", "value", "pattern", "=", " ", "'", '"', "1", "\n", "\ud800") | JSON
)
def test_any_annotation_is_read_or_named_in_the_error(annotation):
    try:
        assert job({"x-input": annotation}).inputs.at(("x",))
    except SetupError as error:
        assert "x-input" in str(error) or "default of x" in str(error)


CONTEXTS = st.dictionaries(NAMES | st.just("@vocab"), NAMES | JSON, max_size=2)


@seeded
@given(ACTIONS, CONTEXTS | st.just("https://schema.org") | JSON, st.booleans())
def test_an_action_in_any_spelling_is_stored_in_one_that_is_stable(action, context, in_graph):
    catalog = Catalog([define({"@type-input": "", "object": {"a-input": "", "url-input": ""}})])
    document = {"@context": context} | ({"@graph": [action]} if in_graph else action)
    try:
        action_type = catalog.type_for(document)
        stored = json.loads(submit(action_type, document).body)
    except RequestError as refusal:
        check_refusal(refusal)
    else:
        assert json.loads(submit(action_type, stored).body)["@id"] == stored["@id"]


URL_PIECES = ["/", "a", ".", "-", "é", "%2F", "%c3%a9", ",", "?", "&", "=", "#", " ", "\\"]
EXPRESSIONS = ["{a}", "{b}", "{+c}", "{/d}", "{.e}", "{?f,g*}", "{&h}", "{a.b}", "{@id}", "{", "}"]
TARGETS = st.builds(
    str.__add__,
    st.sampled_from(["/", "/x/", "https://example.com", "https://{host}/", "http://{a b}/"]),
    joined(*URL_PIECES, *EXPRESSIONS, *EXPRESSIONS),
)
VALUES = st.text(st.characters(codec="utf-8") | st.sampled_from("/.,%-&=+ "), min_size=1)


@seeded
@given(TARGETS, VALUES, joined(*URL_PIECES, "%", "%C3"))
def test_any_target_is_refused_or_takes_its_own_expansion(target, value, other_url):
    try:
        action_type = job({"target": {"urlTemplate": target}})
    except SetupError as error:
        assert str(error).encode()
        return
    assume(action_type.entry_points)
    url = action_type.entry_points[0].url
    values = dict.fromkeys(url.variables, value) | {"c": "x/y"}
    path, _, query = url.expand(values).removeprefix(url.origin).split("#")[0].partition("?")
    path = path if path.startswith("/") else "/" + path
    found = url.match(path, query)
    assert found is not None, (target, path, query)
    if sum(part.operator is not None for part in url.path_parts) == 1 and "c" not in found:
        assert all(found[name] in (value, [value]) for name in url.variables)
    catalog = Catalog([action_type.definition])
    for raw in ((path, query), (path + other_url, other_url)):
        if matched := catalog.match("POST", *raw):
            body = dict.fromkeys("abcdefgh", "https://example.com/other")
            with suppress(RequestError):
                submit(action_type, body, entry_point=matched[0], variables=matched[1])
