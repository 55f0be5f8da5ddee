import pytest

from actiond.gateway.sse.subscriptions import BUFFER_BYTES, Frame, Subscription
from actiond.wire.calls import Filter, Watch
from tests.gateway.checks import STREAM, frames, new_iri, statuses, stored_frames

LIFE = ["PotentialActionStatus", "ActiveActionStatus", "CompletedActionStatus"]


@pytest.fixture(scope="module")
def counted(service):
    """Return the URL of a finished action's stream, and the events that its submit streamed."""
    response = service.http.post("/counts/ada", headers=STREAM)
    return f"{response.headers['location']}/events", stored_frames(response)


def test_a_submit_streams_the_actions_life(counted):
    _, events = counted
    assert statuses(events) == LIFE
    assert any("superEvent" in each["data"] for each in events if each["event"] == "progress")
    ids = [int(each["id"]) for each in events]
    assert ids == sorted(set(ids))


def test_a_late_subscriber_gets_everything_unbuffered(http, counted):
    url, events = counted
    response = http.get(url, headers={"Accept-Encoding": "gzip"})
    assert stored_frames(response) == events != []
    assert response.headers["x-accel-buffering"] == "no"
    assert "content-encoding" not in response.headers


def test_a_stream_resumes_after_any_of_its_events(http, counted):
    url, events = counted
    for seen, event in enumerate(events[:-1], 1):
        resumed = http.get(url, params={"after": 0}, headers={"Last-Event-ID": event["id"]})
        assert stored_frames(resumed) == events[seen:]
        assert stored_frames(http.get(url, params={"after": event["id"]})) == events[seen:]


def test_a_position_at_or_past_the_final_event_is_an_empty_204(http, counted):
    url, events = counted
    for position in (events[-1]["id"], 10**15):
        assert http.get(url, params={"after": position}).status_code == 204


@pytest.mark.parametrize("position", ["soon", "-1", "²", "9" * 5000])
def test_a_position_that_is_no_id_resets_and_replays(http, counted, position):
    url, events = counted
    reset, *rest = stored_frames(http.get(url, params={"after": position}))
    assert (reset["event"], rest) == ("reset", events)


def test_a_position_past_the_newest_event_resets(http, gate):
    url = http.submit("/gates", {"opens": str(gate)})["execution"]["eventsUrl"]
    for path in (url, "/events"):
        with http.stream("GET", path, params={"after": 10**15}) as response:
            reset = next(frames(response.iter_lines()))
        assert reset["event"] == "reset" and int(reset["id"]) < 10**15


def test_a_reconnecting_submit_resumes_and_submits_nothing(http, counted):
    _, events = counted
    iri = new_iri()

    def reconnect(position):
        headers = STREAM | {"Last-Event-ID": str(position)}
        return http.post("/counts/ada", json={"@id": iri}, headers=headers)

    assert stored_frames(reconnect(events[0]["id"])) == events[1:]
    assert reconnect(events[-1]["id"]).status_code == 204
    [reset] = stored_frames(reconnect(10**15))
    assert reset["event"] == "reset"
    assert reconnect(reset["id"]).status_code == 204
    assert http.get("/actions", params={"id": iri}).json()["itemListElement"] == []


def test_all_events_start_from_now_filter_and_resume(http):
    agent = f"{new_iri()}é"
    http.run("/echo", {"agent": agent})
    wanted = {"agent": agent, "type": "EchoAction"}
    with http.stream("GET", "/events", params=wanted) as response:
        events = frames(response.iter_lines())
        opening = next(events)
        http.run("/echo")
        http.run("/counts/a", {"agent": agent})
        iri = http.run("/echo", {"agent": agent})["@id"]
        live = [next(events) for _ in LIFE]
    assert list(opening) == ["id"]
    assert statuses(live) == LIFE and {each["data"]["@id"] for each in live} == {iri}
    with http.stream("GET", "/events", params=wanted | {"after": opening["id"]}) as response:
        events = frames(response.iter_lines())
        assert [next(events) for _ in range(4)] == [opening, *live]


def test_a_subscriber_that_stops_reading_delays_no_other_and_misses_nothing(http, gate):
    action = http.submit("/gates", {"opens": str(gate), "chatter": 600})
    url = action["execution"]["eventsUrl"]
    with http.stream("GET", url) as stalled, http.stream("GET", url) as reading:
        gate.touch()
        events = stored_frames(reading)
        assert stored_frames(stalled) == events
    progress = [each["data"]["description"] for each in events if each["event"] == "progress"]
    assert list(dict.fromkeys(int(text.split()[0]) for text in progress)) == list(range(600))


def test_a_buffer_that_nobody_empties_goes_stale():
    subscription = Subscription(Watch(1, Filter()))
    subscription.stale = False
    for number in range(2):
        subscription.push([Frame(number, b"", False)], BUFFER_BYTES)
    assert not subscription.stale
    subscription.push([Frame(2, b"", False)], 1)
    assert subscription.stale


def test_hanging_up_cancels_nothing(http, gate):
    with http.stream("POST", "/gates", json={"opens": str(gate)}, headers=STREAM) as response:
        action = next(frames(response.iter_lines()))["data"]
    gate.touch()
    assert http.finished(action)["actionStatus"] == "CompletedActionStatus"
