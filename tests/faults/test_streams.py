import signal

from tests.faults.watching import TASKS, begin, flood_numbers, journal
from tests.gateway.checks import frames, statuses, stored_frames
from tests.pool.talk import release
from tests.support.nginx import behind_nginx
from tests.support.programs import needs_program
from tests.support.service import wait_until


def test_a_subscriber_that_comes_after_the_end_gets_everything_and_the_end(service):
    release(service, "early")
    done = service.http.run("/flood", {"name": "early", "events": 5, "size": 0})
    events = stored_frames(service.http.get(done["execution"]["eventsUrl"]))
    assert flood_numbers(events) == list(range(5))
    assert statuses(events) == [
        "PotentialActionStatus",
        "ActiveActionStatus",
        "CompletedActionStatus",
    ]


def test_a_subscriber_that_stops_reading_costs_the_gateway_little_memory(service):
    events, size = 1000, 80_000
    gateway = service.part("gateway")
    action, _ = begin(service, "/flood", "stalled", events=events, size=size)
    url = action["execution"]["eventsUrl"]
    before = gateway.memory_info().rss
    with service.http.stream("GET", url) as stalled, service.http.stream("GET", url) as reading:
        release(service, "stalled")
        assert flood_numbers(stored_frames(reading)) == list(range(events))
        assert gateway.memory_info().rss - before < events * size / 2
        assert flood_numbers(stored_frames(stalled)) == list(range(events))
        assert stalled.num_bytes_downloaded > events * size


def test_a_gateway_that_is_slow_to_take_its_messages_loses_none(service):
    """A flooded stream recovers from the store, but a quiet one would not notice a lost event."""
    http, gateway = service.http, service.part("gateway")
    events = 2000  # Each is one message, and ZeroMQ's default queue holds 1,000.
    noisy, _ = begin(service, "/flood", "noisy", events=events, size=4000)
    quiet = http.submit("/job", {"dispatch": {"after": [noisy["@id"]]}})
    http.submit("/job", {"name": "last", "dispatch": {"after": [quiet["@id"]]}})
    with (
        http.stream("GET", noisy["execution"]["eventsUrl"]) as flooded,
        http.stream("GET", quiet["execution"]["eventsUrl"], timeout=10) as beside,
    ):
        received = frames(beside.iter_lines())
        next(received)  # The stream has replayed the stored events, and is now live.
        gateway.send_signal(signal.SIGSTOP)
        try:
            release(service, "noisy")
            wait_until(lambda: journal(service, "last"), 60)
        finally:
            gateway.send_signal(signal.SIGCONT)
            release(service, "last")
        assert statuses(received)[-2:] == ["ActiveActionStatus", "CompletedActionStatus"]
        assert flood_numbers(stored_frames(flooded)) == list(range(events))


@needs_program("nginx")
def test_events_pass_nginx_with_gzip_as_they_happen(serve, tmp_path):
    service = serve(TASKS, "--workers", 1, env={"ACTIOND_API_KEY": "sesame"})
    service.http.headers["Authorization"] = "Bearer sesame"
    action, _ = begin(service, "/job", "proxied")
    url = action["execution"]["eventsUrl"]
    with (
        behind_nginx(service, tmp_path) as http,
        http.stream("GET", url, headers={"Authorization": "Bearer sesame"}, timeout=10) as stream,
    ):
        assert stream.headers["content-encoding"] == "gzip"
        received = frames(stream.iter_lines())
        # The action cannot end before these arrive, so a proxy that holds them back times out.
        so_far = [next(received), next(received)]
        assert statuses(so_far) == ["PotentialActionStatus", "ActiveActionStatus"]
        release(service, "proxied")
        assert statuses(received)[-1] == "CompletedActionStatus"
