import json

import pytest

from actiond.model.action.dispatch import Dispatch, parse_dispatch
from actiond.model.errors import SetupError
from actiond.model.hosts import host_fault, host_pattern
from actiond.model.schedule import timing_faults
from actiond.model.templates.policy import Policy, make_policy, parse_rate
from tests.model.admitting import faults

POLICY = Policy(retries=2, timeout=60)


def test_a_policy_takes_its_options():
    options = {"retries": 2, "timeout": 5, "object_types": "ImageObject", "limit": None}
    assert make_policy(options) == Policy(retries=2, timeout=5.0, object_types=("ImageObject",))
    assert parse_rate("10/m") == (10, 60.0)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("retries", -1),
        ("retries", True),
        ("retries", 1.5),
        ("concurrency", 0),
        ("backoff", float("nan")),
        ("timeout", float("inf")),
        ("timeout", 0),
        ("timeout", "5"),
        ("object_types", [1]),
        ("rate", "0/s"),
        ("rate", "10/day"),
        ("key", "{customer"),
        ("key", "customer"),
        ("object_types", ["\ud800"]),
        ("cron", 5),
    ],
)
def test_a_bad_policy_value_is_named(name, value):
    with pytest.raises(SetupError, match=f"^{name} must"):
        make_policy({name: value})


def test_a_mistyped_option_gets_the_nearest_name():
    with pytest.raises(SetupError, match="did you mean 'retries'"):
        make_policy({"retrys": 1})
    assert "'priority'" in faults(parse_dispatch, {"priorty": 1}, POLICY)["/dispatch/priorty"]


def test_the_nearest_name_is_found_in_any_case():
    assert "did you mean 'UTC'?" in timing_faults(None, "utc")[0].detail


def test_a_host_with_accents_is_allowed_by_the_name_that_is_called():
    allowed = [host_pattern("Straße.example", "--allow-host")]
    assert host_fault("https://xn--strae-oqa.example/", allowed) is None
    assert "not allowed" in host_fault("https://strasse.example/", allowed)


@pytest.mark.parametrize("text", ["1970-01-01T00:00:01.5Z", "19700101t000001,5z"])
def test_seconds_may_have_a_fraction(text):
    assert parse_dispatch({"notBefore": text}, POLICY).not_before == 1.5


def test_every_dispatch_option_is_read():
    sent = {
        "priority": -3,
        "delay": "PT1M30S",
        "notBefore": "1970-01-01T02:00+01:00",
        "expires": "1970-01-02T00:00:00Z",
        "dedupKey": "é",
        "key": 17,
        "retries": 1,
        "timeout": 0.5,
        "after": ["urn:a", {"@id": "urn:b"}],
        "callback": "https://example.com/done",
    }
    parsed = parse_dispatch(sent, POLICY)
    assert json.loads(parsed.sent) == sent
    assert parsed == Dispatch(
        parsed.sent,
        -3,
        90,
        3600,
        86400,
        "\\u00e9",
        "17",
        1,
        0.5,
        ("urn:a", "urn:b"),
        sent["callback"],
    )
    assert parse_dispatch({"delay": "P1W"}, POLICY).delay == 7 * 86400


@pytest.mark.parametrize(
    "sent",
    [
        {"priority": 2**63, "delay": -1, "notBefore": "2027-01-05T10:00:00", "retries": 3},
        {"priority": True, "delay": "P1M", "expires": 5, "timeout": 61, "after": [1.5]},
        {"priority": 1.5, "delay": 10**400, "expires": "9999-01-01T00:00Z", "timeout": 0},
        {"dedupKey": "é" * 400, "key": "", "callback": "file:///etc/passwd", "delay": "\ud800"},
        {"notBefore": "2027-01-05T10.30+01:00", "expires": "2027-01-05T10:30.5Z"},
        {"callback": "http://example.com[::1]/"},
        {"callback": "https://example.com/\r\nHeader: x"},
    ],
)
def test_every_bad_dispatch_option_is_listed(sent):
    assert set(faults(parse_dispatch, sent, POLICY)) == {f"/dispatch/{key}" for key in sent}
