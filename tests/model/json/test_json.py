import json
import math
import subprocess
import sys

import pytest

from actiond.model.errors import RequestError
from actiond.model.json.body import parse_body, text_too_deep, too_deep
from actiond.model.json.codec import canonical, dumps, index_text
from actiond.model.limits import Limits


@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"],
)
def test_a_body_reads_the_same_in_any_unicode_encoding(encoding):
    assert parse_body('{"name": "Zoë"}'.encode(encoding), Limits()) == {"name": "Zoë"}


@pytest.mark.parametrize("raw", [b"", b" \r\n", b"\xef\xbb\xbf"])
def test_no_body_is_an_empty_action(raw):
    assert parse_body(raw, Limits()) == {}


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b'{"a": 1,\n}', "line 2 column 1"),
        (b'{"NaN": NaN}', "NaN is no JSON value: line 1 column 9"),
        (b"[-Infinity]", "column 2"),
        (b'{"a": "\xe9"}', "byte 7"),
        (b"[1e999]", "1e999 is out of range"),
        (b"[1e-999]", "1e-999 is out of range"),
        (b"9" * 5000, "send it as a string"),
    ],
)
def test_a_body_that_cannot_come_back_as_sent_is_refused_with_the_cause(raw, cause):
    with pytest.raises(RequestError, match=cause) as refusal:
        parse_body(raw, Limits())
    assert refusal.value.status == 400


def test_zero_may_have_any_exponent():
    assert parse_body(b"[0.0, -0e-999]", Limits()) == [0, 0]


@pytest.mark.parametrize("depth", [4, 100_000])
def test_nesting_past_the_limit_names_it(depth):
    with pytest.raises(RequestError, match="--max-depth"):
        parse_body(b'{"a":' * depth + b"1" + b"}" * depth, Limits(max_depth=3))


def test_a_batch_may_be_one_level_deeper():
    assert parse_body(b'[{"a": [1]}, {}]', Limits(max_depth=2)) == [{"a": [1]}, {}]
    assert too_deep([{"a": [1]}], 2)


def test_long_index_texts_stay_short_and_distinct():
    assert index_text("é\0") == "\\u00e9\\u0000"
    assert index_text("é" * 400) != index_text("é" * 401)
    assert len(index_text("é" * 400)) < 100


def test_the_modules_that_workers_import_stay_light():
    names = (
        "templates.policy templates.definition errors json.codec json.ld limits "
        "action.files action.lifecycle action.submission"
    )
    imports = "; ".join(f"import actiond.model.{name}" for name in names.split())
    code = f"import sys; {imports}; print({{'pydantic', 'jsonschema_rs'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    "text", ["18446744073709551617", "-" + "9" * 400, '"\\ud800"', '{"a":1,"b":2,"a":3}', "-0.0"]
)
def test_a_body_reads_as_pythons_own_parser_reads_it(text):
    assert repr(parse_body(text.encode(), Limits())) == repr(json.loads(text))


def test_the_text_that_is_digested_never_changes():
    value = {"é": [1e16, 1e-7, 10**20], "a": {"z": None, "b": "\x7f\ud800"}}
    text = r'{"a":{"b":"\u007f\ud800","z":null},"\u00e9":[1e+16,1e-07,100000000000000000000]}'
    assert canonical(value) == text


def test_what_is_not_json_is_not_written_and_spoils_no_later_value():
    circle = []
    circle.append(circle)
    for value, cause in [(circle, "Circular"), ([math.nan], "Out of range"), ([{1}], "set")]:
        with pytest.raises((ValueError, TypeError), match=cause):
            dumps(value)
        value[0] = 1
        assert dumps(value) == "[1]"


def test_the_depth_of_text_is_not_its_count_of_brackets():
    assert text_too_deep("[[[]]]", 2)
    assert not text_too_deep('[[],[],"[[["]', 2)


def test_a_whole_number_that_a_float_would_round_keeps_its_digits():
    assert parse_body(b"[9007199254740993.0, 2.0]", Limits()) == [9007199254740993, 2.0]
