"""What the broker makes of a peer that was not written with actiond's own code."""

import json
import math
import tempfile
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actiond.model.action.files import Blob
from actiond.model.keys import Key
from actiond.model.limits import Limits
from actiond.model.schedule import Schedule
from actiond.model.templates.definition import Definition
from actiond.model.templates.policy import Policy
from actiond.wire import calls, codec, work
from actiond.wire.session import Greeting, Ping, Rejection
from tests.broker.harness import Harness, Pool, definition, refusal, shown

DEEP = "[" * 600 + "]" * 600
BLOB = Blob("a" * 32, "a.txt", "text/plain", 1, "b" * 64)
ERROR = '{"name":"Oops","description":"it broke"}'


@pytest.fixture
def harness(tmp_path):
    with closing(Harness(tmp_path, limits=Limits(max_action_size=2000))) as harness:
        yield harness


def strict(text):
    """The value of one line of ASCII JSON, in which the service's members come once."""

    def members(pairs):
        assert [name for name, _ in pairs].count("actionStatus") <= 1
        return dict(pairs)

    assert text.isascii() and "\n" not in text and "\r" not in text
    return json.loads(text, parse_constant=pytest.fail, object_pairs_hook=members)


def stream(harness, action):
    wanted = calls.Filter(action=action["execution"]["id"])
    return [strict(event.data) for event in harness.call(calls.ReadEvents(wanted, 0)).events]


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (msgspec.msgpack.encode([2, {"new": 1}]), "version 2, and this broker version 1"),
        (msgspec.msgpack.encode([1, [{"type": "Began", "number": 1}]]), "`token`"),
        (b"\x92\x01\xdd\xff\xff\xff\xff", "truncated"),
        (b"\x92\x01" + b"\x91" * 100_000, "recursion"),
    ],
    ids=["version", "field", "length", "depth"],
)
def test_a_malformed_frame_is_refused_with_its_cause(frame, reason):
    with pytest.raises(codec.Malformed, match=reason):
        codec.decode_to_broker(frame)


@pytest.mark.parametrize("style", [{}, {"indent": 2}, {"ensure_ascii": False}])
@pytest.mark.parametrize(
    "value", ["é\u2028😀", 10**400, "9" * 5000, [{"a": '\\"[' * 600}] * 600], ids=type
)
def test_any_spelling_of_valid_json_is_kept(harness, style, value):
    worker, action = harness.worker(), harness.submit()
    worker.report(work.Progressed, json.dumps({"v": value}, **style))
    worker.report(work.Output, json.dumps([value], **style))
    worker.end(document=json.dumps(worker.actions[0] | {"result": value}, **style) + " ")
    *_, progress, output, final = stream(harness, action)
    assert progress["v"] == output["chunks"][0] == final["result"] == value
    assert final["actionStatus"] == "CompletedActionStatus"


def test_a_document_keeps_its_id_and_may_hold_a_lone_surrogate(harness):
    worker, action = harness.worker(), harness.submit()
    worker.end(document='{"@id":"urn:other","result":"\\ud800"}')
    final = stream(harness, action)[-1]
    assert (final["@id"], final["result"]) == (action["@id"], "\ud800")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("document", '{"result":1},"x":{}'),
        ("document", "[]"),
        ("error", '{"name":"Oops"}'),
        ("seconds", math.nan),
        ("delay", math.nan),
        ("state", "NaN"),
        pytest.param("state", DEEP, id="deep"),
        pytest.param("state", "9" * 4301, id="digits"),
        ("next_actions", ("5",)),
        ("after", ('"',)),
        ("trace", {"traceparent": "a\r\nb"}),
    ],
)
def test_a_bad_ending_fails_its_action_naming_the_field(harness, field, value):
    worker, action = harness.worker(retries=3), harness.submit()
    worker.end("deferred", **{field: value})
    error = stream(harness, action)[-1]["error"]
    assert (harness.status(action), error["name"]) == ("Failed", "InvalidReport")
    assert f"Ended.{field}" in error["description"]


@pytest.mark.parametrize(
    ("kind", "fields", "named"),
    [
        (work.Progressed, ["{}\n\ndata: {}"], "Progressed.event"),
        (work.Output, ["{}"], "Output.chunks"),
        (work.Checkpoint, [""], "Checkpoint.state"),
        (work.Saved, [msgspec.structs.replace(BLOB, id="../x")], "Saved.blob.id"),
        (work.Vetoed, [0, 'a","b'], "Vetoed.reason"),
    ],
)
def test_a_bad_report_stops_its_attempt(harness, kind, fields, named):
    worker, action = harness.worker(), harness.submit()
    worker.report(kind, *fields)
    assert not worker.got(work.Stop)[0].vetoable
    worker.end()
    assert named in stream(harness, action)[-1]["error"]["description"]


@pytest.mark.parametrize(
    ("served", "reason"),
    [(Policy(concurrency=0), "concurrency"), (Policy(timeout=math.nan), "timeout")],
)
def test_a_bad_policy_is_rejected(harness, served, reason):
    pool = Pool(harness, [Definition("JobAction", "{}", policy=served)])
    assert reason in pool.got(Rejection)[0].reason


@pytest.mark.parametrize(
    "served", [Definition("JobAction", "{}", policy=Policy(concurrency=0)), definition("Other")]
)
def test_a_worker_with_a_bad_concurrency_or_queue_is_rejected_and_gets_no_work(harness, served):
    harness.pool(definition("Other"), workers=0)
    pool = harness.pool(workers=0)
    pool.definitions = [served]
    worker = pool.add_worker()
    harness.submit({"@type": served.name})
    assert "WorkerHello.concurrency" in worker.got(Rejection)[0].reason
    assert not worker.got(work.Assign)


def test_a_worker_started_after_a_code_change_serves_what_its_pool_registered(harness):
    harness.pool(definition("Other"), workers=0)
    pool = harness.pool(workers=0)
    pool.definitions = [definition(), definition("Other")]
    worker = pool.add_worker()
    harness.submit({"@type": "Other"})
    action = harness.submit()
    assert worker.ids == [action["@id"]]


def test_a_message_of_another_role_is_rejected(harness):
    worker = harness.worker()
    for peer in (worker.pool, harness.gateway):
        peer.say(work.Began(1, 1))
        assert "cannot send Began" in peer.got(Rejection)[0].reason
    worker.say(work.Draining())
    assert "cannot send Draining" in worker.got(Rejection)[0].reason


def test_plain_json_is_submitted_once_and_canceled_by_its_id(harness):
    harness.pool(workers=0)
    call = calls.SubmitJson('{\n"@type": "JobAction", "@id": "urn:é"}')
    first, again = (harness.call(call).actions[0] for _ in range(2))
    assert (again.id, first.duplicate, again.duplicate) == (first.id, False, True)
    canceled = shown(harness.call(calls.Cancel("urn:é")).actions[0])
    assert canceled["actionStatus"] == "CanceledActionStatus"


@pytest.mark.parametrize(
    ("text", "status", "detail"),
    [
        ("{", 400, "not JSON"),
        ('{"@type":"JobAction"}', 422, "/@id"),
        ('{"@type":"Nope","@id":"urn:1"}', 422, "/@type"),
        ('{"@type":"JobAction","@id":"urn:1","Dispatch":{}}', 422, "did you mean 'dispatch'"),
        pytest.param(DEEP, 413, "--max-depth", id="deep"),
        pytest.param(json.dumps({"a": "a" * 2000}), 413, "--max-action-size", id="large"),
    ],
)
def test_bad_plain_json_is_refused(harness, text, status, detail):
    harness.pool()
    refused = refusal(harness.call, calls.SubmitJson(text))
    assert (refused.status, detail in refused.detail) == (status, True)


@pytest.mark.parametrize(
    ("call", "caller", "named"),
    [
        (calls.Get("urn:1"), {"owner": "a" * 401}, "owner must be at most 400"),
        (calls.Get('a"b'), {}, "action must be escaped"),
        (calls.ChangeDispatch("urn:1", "[]"), {}, "changes must be a JSON object"),
        (calls.Retry("urn:1", '"'), {}, "copy_id"),
        (calls.ListActions(calls.Filter(), -1), {}, "limit"),
        (calls.AddBlob(msgspec.structs.replace(BLOB, id="../x")), {}, "blob.id"),
        (calls.ManageKeys(Key("ada", "client", "\0")), {}, "key.digest"),
        (calls.PutSchedule("a", Schedule('{"@type":"JobAction"}', every=-1.0)), {}, "/every"),
    ],
)
def test_a_bad_call_is_refused_naming_the_field(harness, call, caller, named):
    harness.pool()
    harness.submit({"@id": "urn:1"})
    assert named in refusal(harness.call, call, **caller).detail


TEXTS = st.text(max_size=8) | st.sampled_from(
    ["{}", "[]", "null", '"', "\0", "{} ", '{"a":\n"é"}', '{"@id":"\\ud800"}', "1e999", DEEP]
)
LIKE = {
    str: TEXTS,
    int: st.sampled_from([-(2**63), -1, 0, 1, 2, 3, 2**64 - 1]),
    float: st.floats(),
    bool: st.booleans(),
}


def mutated(data, value):
    """`value` with one leaf changed, mostly to another of its type so that it still decodes."""
    if isinstance(value, dict) and (names := [name for name in value if name != "type"]):
        name = data.draw(st.sampled_from(names))
        return value | {name: mutated(data, value[name])}
    if isinstance(value, list | tuple) and value:
        return [mutated(data, value[0])]
    return data.draw(LIKE.get(type(value), st.none()))


def ordinary_messages(worker, token):
    pool, number, child = worker.pool, 50, '{"@type":"JobAction","@id":"urn:child"}'
    sequel = (1.0, '{"a":1}', ERROR, (child,), 1.0, ("urn:child",), "1", {"traceparent": "x"})
    asked = [calls.SubmitJson(child), calls.Get("urn:x", 1.0), calls.Cancel("urn:foreign", True)]
    outcomes = ("completed", "failed", "aborted", "deferred", "stopped")
    return [
        *((worker, work.Ended(number, token, outcome, *sequel)) for outcome in outcomes),
        (worker, work.Began(number, token)),
        (worker, work.Progressed(number, token, "{}", 1.0)),
        (worker, work.Output(number, token, "[1]")),
        (worker, work.Checkpoint(number, token, "1")),
        (worker, work.Saved(number, token, BLOB)),
        (worker, work.Vetoed(number, token, 1, "no")),
        (worker, work.Retiring(token)),
        (pool, work.Heartbeat([work.Process(worker.id, 1, 0)])),
        (pool, work.Recalled(worker.id, token, 0)),
        (pool, work.Exited(worker.id, token, "crashed")),
        (None, work.PoolHello("", pool.id, "a", "b", 1, [definition(timeout=5, rate="9/s")])),
        (None, work.WorkerHello("", pool.id, worker.id, {"JobAction": 1}, [token], [])),
        *((pool.harness.gateway, calls.Request(-1, call, "owner")) for call in asked),
    ]


def throw(harness, data, peer, message):
    fields = msgspec.to_builtins(message)
    if peer is None:
        address = b"newcomer"
        harness.engine.sessions.close(address)
        sent = harness.engine.turn([(address, [Ping()])], harness.now)[address]
        fields["session"] = next(each.session for each in sent if isinstance(each, Greeting))
    else:
        address = peer.id.encode()
    way = data.draw(st.sampled_from(["field"] * 5 + ["as it is", "bytes"]))
    frame = msgspec.msgpack.encode([1, [mutated(data, fields) if way == "field" else fields]])
    if way == "bytes":
        at, noise = data.draw(st.integers(0, len(frame))), data.draw(st.binary(min_size=1))
        frame = frame[:at] + noise + frame[at + len(noise) :]
    try:
        messages = codec.decode_to_broker(frame)
    except codec.Malformed as error:
        codec.encode([Rejection(str(error))])
    else:
        for answers in harness.engine.turn([(address, messages)], harness.now).values():
            codec.encode(answers)


@settings(max_examples=100)
@given(st.data())
def test_no_frame_fails_a_turn_or_harms_a_neighbour(data):
    with tempfile.TemporaryDirectory() as folder, closing(Harness(Path(folder))) as harness:
        healthy = harness.pool(definition("HealthyAction")).workers[0]
        neighbour = harness.submit({"@type": "HealthyAction"})
        foreign = harness.worker()
        foreign.stuck = data.draw(st.booleans())
        harness.submit({"@id": "urn:foreign"})
        messages = ordinary_messages(foreign, foreign.got(work.Assign)[0].token)
        for index in data.draw(st.lists(st.integers(0, len(messages) - 1), min_size=1, max_size=4)):
            throw(harness, data, *messages[index])
        foreign.pool.vanish()
        harness.restart()
        for _ in range(6):
            harness.jump(2)
        healthy.end()
        assert harness.status(neighbour) == "Completed"
        for action in harness.listed():
            assert stream(harness, action)
