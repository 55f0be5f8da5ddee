import re

import pytest

from actiond.wire.transport.curve import write_keys
from tests.gateway.checks import problem
from tests.support.service import Http, Part, free_port, wait_until


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


@pytest.fixture
def add_gateway(start_cluster, tmp_path):
    """Adds a gateway to a cluster whose own gateway is on loopback, with no key."""
    broker_key, peer_key = write_keys(tmp_path)
    curve = ("--curve", peer_key)
    cluster = start_cluster(("--curve", broker_key), curve)

    def add(*options, env=None):
        port = free_port()
        part = cluster.add(
            "gateway", "--broker", cluster.url, "--port", port, *curve, *options, env=env
        )
        http = Http(port)
        wait_until(lambda: http.answers("/readyz"))
        return part, http

    return cluster, add


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Host": "localhost.example.com:8000"},
        {"Origin": "https://example.com"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_with_no_key_other_sites_pages_are_refused(http, headers):
    problem(http.post("/echo", headers=headers), 403)
    problem(http.get("/actions", headers=headers), 403)


@pytest.mark.parametrize("host", ["localhost:8000", "LOCALHOST", "[::1]:8000", "127.0.0.1:9"])
def test_with_no_key_the_services_own_pages_are_let_in(http, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert http.post("/echo", headers=headers).status_code == 202


def test_any_site_may_link_to_the_docs(http):
    assert http.get("/docs", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_with_a_key_all_but_probes_and_pages_need_it(add_gateway):
    _, add = add_gateway
    part, http = add(env={"ACTIOND_API_KEY": "open-sesame"})
    for path in ("/", "/actions", "/events", "/queues", "/openapi.json", "/nothing"):
        for headers in ({}, bearer("wrong"), {"Authorization": "Basic open-sesame"}):
            response = http.get(path, headers=headers)
            problem(response, 401)
            assert response.headers["www-authenticate"] == "Bearer"
    problem(http.post("/actions"), 401)
    assert all(map(http.answers, ("/healthz", "/readyz", "/docs", "/docs/assets/start.js")))
    document = http.get("/openapi.json", headers=bearer("open-sesame") | {"Host": "example.com"})
    assert document.json()["security"] == [{"bearer": []}]
    assert "open-sesame" not in part.log


def test_off_loopback_the_first_start_makes_a_key_that_locks_every_gateway(add_gateway):
    cluster, add = add_gateway
    first, http = add("--host", "0.0.0.0")
    [key] = wait_until(lambda: re.findall(r"once: (\S+)", first.log))
    second, other = add("--host", "0.0.0.0")
    for client in (http, other, cluster.http):
        problem(client.get("/queues"), 401)
        assert client.get("/queues", headers=bearer(key)).status_code == 200
    assert first.log.count(key) == 1 and "API key" not in second.log


def test_nothing_is_open_before_the_broker_has_said_whether_there_are_keys(tmp_path):
    port = free_port()
    gateway = Part(tmp_path, "gateway", "--broker", "ipc://absent", "--port", port)
    try:
        http = Http(port)
        wait_until(lambda: http.answers("/healthz"))
        problem(http.get("/openapi.json"), 503)
        problem(http.get("/readyz"), 503)
    finally:
        gateway.kill()
