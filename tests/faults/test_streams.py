import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest

from tests.faults.watching import begin, flood_numbers, journal
from tests.gateway.checks import frames, statuses, stored_frames
from tests.pool.talk import release
from tests.support.service import Http, free_port, wait_until

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
NGINX_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp;
    fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    gzip on;
    gzip_types *;
    server {{
        listen 127.0.0.1:{port};
        location / {{ proxy_pass http://127.0.0.1:{upstream}; }}
    }}
}}
"""


def test_a_subscriber_that_stops_reading_costs_the_gateway_little_memory(service):
    events, size = 400, 200_000
    gateway = service.part("gateway")
    action, _ = begin(service, "/flood", "stalled", events=events, size=size)
    url = action["execution"]["eventsUrl"]
    before = gateway.memory_info().rss
    with service.http.stream("GET", url) as stalled, service.http.stream("GET", url) as reading:
        release(service, "stalled")
        assert flood_numbers(stored_frames(reading)) == list(range(events))
        assert gateway.memory_info().rss - before < events * size / 2
        assert flood_numbers(stored_frames(stalled)) == list(range(events))


def test_a_gateway_that_is_slow_to_take_its_messages_loses_none(service):
    events = 1500  # each is a message: well past ZeroMQ's default queue of 1,000
    gateway = service.part("gateway")
    action, _ = begin(service, "/flood", "slow", events=events, size=1000)
    with service.http.stream("GET", action["execution"]["eventsUrl"], timeout=20) as stream:
        received = frames(stream.iter_lines())
        next(received)  # it has had the stored past, and now follows live
        gateway.send_signal(signal.SIGSTOP)
        try:
            release(service, "slow")
            wait_until(lambda: "done" in journal(service, "slow"), 60)
        finally:
            gateway.send_signal(signal.SIGCONT)
        assert flood_numbers(received) == list(range(events))


@contextmanager
def behind_nginx(service, folder):
    port = free_port()
    (folder / "nginx.conf").write_text(NGINX_CONFIG.format(port=port, upstream=service.port))
    command = [NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as nginx, Http(port) as http:
        try:
            wait_until(lambda: http.answers("/healthz"), what="nginx")
            yield http
        finally:
            nginx.terminate()


@pytest.mark.skipif(not NGINX, reason="nginx is not installed")
def test_events_pass_nginx_with_gzip_as_they_happen(service, tmp_path):
    action, _ = begin(service, "/job", "proxied")
    url = action["execution"]["eventsUrl"]
    with behind_nginx(service, tmp_path) as http, http.stream("GET", url, timeout=10) as stream:
        assert stream.headers["content-encoding"] == "gzip"
        received = frames(stream.iter_lines())
        # The action cannot end before these arrive, so a proxy that holds them back times out.
        so_far = [next(received), next(received)]
        assert statuses(so_far) == ["PotentialActionStatus", "ActiveActionStatus"]
        release(service, "proxied")
        assert statuses(received)[-1] == "CompletedActionStatus"
