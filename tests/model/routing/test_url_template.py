import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actiond.model.errors import SetupError
from actiond.model.routing.url_template import UrlTemplate
from tests.support.shared_data import SHARED_DATA, needs_shared_data


def match(template, url):
    path, _, query = url.partition("?")
    return UrlTemplate(template).match(path, query)


@pytest.mark.parametrize(
    ("template", "url", "expected"),
    [
        ("/a/{x}", "/a/b%2Fc", {"x": "b/c"}),
        ("/a/{x}", "/a/b/c", None),
        ("/a/{x}", "/a/", None),
        ("/a/{x}", "/a/1+1", {"x": "1+1"}),
        ("/a/{+x}/z", "/a/b/c/z", {"x": "b/c"}),
        ("/a{/x}{/y}", "/a/b", {"x": "b"}),
        ("/a{/x}", "/a", {}),
        ("/{name}{.ext}", "/a.tar.gz", {"name": "a.tar", "ext": "gz"}),
        ("/{name}{.ext}", "/a", {"name": "a"}),
        ("/{x}0", "/a%20", None),
        ("/café/{x}", "/caf%c3%a9/1", {"x": "1"}),
        ("https://{host}.example.com:8080/s?q={x}#top", "/s?q=the+search", {"x": "the search"}),
        ("http://example.com{?x}", "/?x=1", {"x": "1"}),
        ("/s{?x,y}", "/s?y=2&other=3", {"y": "2"}),
        ("/s?kind=a{&x}", "/s?x=1&kind=a", {"x": "1"}),
        ("/s?kind=a{&x}", "/s?x=1&kind=b", None),
        ("/s{?x*}", "/s?x=1&x=2", {"x": ["1", "2"]}),
        ("/s{?x*,y}", "/s?a=1&y=2", {"x": {"a": "1"}, "y": "2"}),
    ],
)
def test_a_url_gives_its_variables(template, url, expected):
    assert match(template, url) == expected


@pytest.mark.parametrize(
    "template",
    ["/{#x}", "/{;x}", "/{x:3}", "/{x*}", "/{x,y}", "/{x", "/x}", "/a{&x}", "/?q=a{x}", "/{x}/{x}"],
)
def test_other_forms_are_errors_at_start_up(template):
    with pytest.raises(SetupError, match=re.escape(template)):
        UrlTemplate(template)


def test_a_url_that_would_make_a_regular_expression_backtrack_is_answered():
    assert match("/x/{a}-{b}-{c}-{+d}-{+e}!", "/y/" + "-" * 60_000 + "!") is None


TEXT = st.text(st.characters(codec="utf-8"), min_size=1)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.sampled_from(["/a/{x}/{y}{?z*}", "/a{/x}{/y}?k=v{&z*}", "/{x}/b?q={y}{&z*}", "/{?x,y,z*}"]),
    st.fixed_dictionaries({"x": TEXT, "y": TEXT, "z": st.lists(TEXT, min_size=1)}),
)
def test_matching_undoes_expansion(template, values):
    assert match(template, UrlTemplate(template).expand(values)) == values


def rfc_cases(*files):
    for file in files:
        groups = json.loads((SHARED_DATA / "specs/uritemplate" / f"{file}.json").read_text())
        for group in groups.values():
            for template, _ in group["testcases"]:
                yield "/r/" + template, group["variables"]


@needs_shared_data
def test_the_supported_rfc_6570_cases_match_back():
    checked = 0
    for text, given_values in rfc_cases(
        "spec-examples", "spec-examples-by-section", "extended-tests"
    ):
        try:
            template = UrlTemplate(text)
        except SetupError:
            continue
        in_path = [given_values.get(p.text) for p in template.path_parts if p.operator is not None]
        if not all(isinstance(value, str) and value for value in in_path):
            continue  # A path variable must be one non-empty string.
        url = template.expand(given_values)
        found = match(text, url)
        for name in template.variables:
            value = given_values.get(name)
            # {+x} passes escapes through, and two variables side by side have no delimiter.
            if isinstance(value, str):
                is_recoverable = not ("{+" in text and ("%" in value or "}{" in text))
            else:
                is_recoverable = value and f"{name}*" in text and text.count("*") == 1
            if is_recoverable:
                assert found[name] == value, text
        checked += 1
    assert checked >= 50


@needs_shared_data
def test_the_invalid_rfc_6570_cases_are_errors():
    for text, _ in rfc_cases("negative-tests"):
        with pytest.raises(SetupError):
            UrlTemplate(text)
