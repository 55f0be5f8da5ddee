"""Whatever an option holds, the answer is a value within its bounds or one of our own errors."""

from datetime import timedelta

import httpx
import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from actiond.model.action.dispatch import DISPATCH_SCHEMA, Dispatch, parse_dispatch, parse_duration
from actiond.model.errors import Invalid, SetupError
from actiond.model.hosts import host_and_port, host_fault, host_pattern
from actiond.model.schedule import parse_schedule
from actiond.model.templates.policy import MAX_SECONDS, POLICY_OPTIONS, Policy, make_policy
from tests.model.admitting import job, submit
from tests.model.strategies import JSON, joined

seeded = settings(derandomize=True, deadline=None, max_examples=100)

DURATIONS = joined("P", "PT", "T", "1", "0.5", "9" * 20, "-", "W", "D", "H", "M", "S", ",", "\0")
TIMES = st.builds(
    str.__add__,
    st.sampled_from(["0001-01-01", "1970-01-01", "2027-W01-1", "20270105", "9999-12-31"]),
    joined("T", " ", "00", "23:59", ":60", "24:00", ".1", "Z", "z", "+23:59", "-01", "\ud800"),
)
HOSTS = joined(
    "a", "B", ".", "ß", "é", "。", "ς", "\u200d", "xn--", "_", "1", "[::1]", ":", "80", "@"
)
URLS = st.builds(
    "{}{}{}".format,
    st.sampled_from(["http://", "HTTPS://", "http:", "ftp://", " http://"]),
    HOSTS,
    joined("/", "?", "#", "\\", "@", "a", "[", "]", "%", "\t", "\ud800"),
)


@seeded
@given(st.sampled_from([*DISPATCH_SCHEMA["properties"]]), JSON | DURATIONS | TIMES | URLS)
def test_any_dispatch_option_is_refused_by_name_or_fits_a_message(key, value):
    try:
        dispatch = parse_dispatch({key: value}, Policy(retries=3))
    except Invalid as refusal:
        assert refusal.detail.encode().startswith(f"/dispatch/{key}: ".encode())
    else:
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(dispatch), type=Dispatch) == dispatch
        assert 0 <= dispatch.start_after(0) < 2**35


@seeded
@given(st.timedeltas(timedelta(0), timedelta(seconds=MAX_SECONDS)))
def test_a_duration_reads_back_as_its_seconds(length):
    assert parse_duration(msgspec.to_builtins(length)) == length.total_seconds()


RULES = joined("1", "0", "/", "s", "m", " ", "{", "}", "a", ".", "{a}", "{a.b}", "٣", "\ud800")


@seeded
@given(st.sampled_from(POLICY_OPTIONS) | st.sampled_from(["key", "rate"]), JSON | RULES, JSON)
def test_any_policy_is_refused_by_name_or_fits_a_message_and_admits(name, value, property_value):
    try:
        action_type = job(**{name: value})
    except SetupError as error:
        assert name.encode() in str(error).encode()
    else:
        policy = make_policy({name: value})
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(policy), type=Policy) == policy
        assert (submit(action_type, {"a": property_value}).key or "").isascii()


FIELDS = st.sampled_from(["*", "*", "1", "2", "*/7"]) | joined(
    "*", "0", "5", "31", "-", "/", ",", "L", "W", "#", "MON", "FEB"
)
CRONS = st.lists(FIELDS, min_size=5, max_size=6).map(" ".join)
ZONES = st.sampled_from([None, "Europe/Paris", "Australia/Lord_Howe", "Pacific/Apia", "../UTC"])


@seeded
@given(
    st.fixed_dictionaries({"cron": CRONS | JSON, "timezone": ZONES})
    | st.fixed_dictionaries(
        {"every": DURATIONS | JSON}, optional={"times": JSON, "timezone": JSON}
    ),
    st.floats(1e9, 4e9),
)
def test_any_schedule_is_refused_or_ticks_in_the_future(timing, now):
    try:
        schedule = parse_schedule(timing | {"action": {}})
    except Invalid as refusal:
        assert refusal.detail.encode()
    else:
        assert schedule.tick_after(now, 1e9) > now


@seeded
@given(URLS)
def test_the_host_that_is_checked_is_the_host_that_the_client_would_call(url):
    receiver = host_and_port(url)
    assert host_fault(url, ()).encode()
    if receiver:
        assert host_fault(url, [host_pattern(receiver, "--allow-host")]) is None
        called = httpx.URL(url).raw_host.decode().lower().removesuffix(".")
        assert receiver.rpartition(":")[0].strip("[]") == called


@seeded
@given(HOSTS | HOSTS.map("*.{}".format))
def test_any_host_pattern_is_refused_or_allows_its_host(text):
    try:
        pattern = host_pattern(text, "--allow-host")
    except SetupError as error:
        assert str(error).startswith("--allow-host")
    else:
        host = text.replace("*", "a").replace("].", "]")
        assert host_fault(f"http://{host}/", [pattern]) is None
