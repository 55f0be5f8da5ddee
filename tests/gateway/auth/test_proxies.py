"""A service with no key refuses requests that show a reverse proxy."""

import socket

import pytest

from tests.gateway.checks import TASKS, problem
from tests.support.nginx import behind_nginx
from tests.support.programs import needs_program


@pytest.mark.parametrize(
    "headers",
    [
        {"Via": "1.1 proxy"},
        {"X-Real-IP": "203.0.113.7"},
        {"X-Forwarded-For": "203.0.113.7"},
        {"X-Forwarded-For": "127.0.0.1, 203.0.113.7"},
        [("X-Forwarded-For", "203.0.113.7"), ("X-Forwarded-For", "127.0.0.1")],
        {"Forwarded": 'proto=https;For="[2001:db8::7]:4711"'},
        {"Forwarded": "for=127.0.0.1, for=unknown"},
        {"Forwarded": "by=127.0.0.1"},
    ],
)
def test_with_no_key_a_proxys_header_is_refused(http, headers):
    for response in (http.post("/echo", headers=headers), http.get("/actions", headers=headers)):
        assert "ACTIOND_API_KEY" in problem(response, 403)["detail"]


@pytest.mark.parametrize(
    "headers",
    [
        {"X-Real-IP": "::1"},
        {"X-Forwarded-For": "127.0.0.1:5000, ::ffff:127.0.0.1"},
        {"Forwarded": 'for="[::1]:4711";proto=http, for=127.0.0.1'},
    ],
)
def test_a_development_proxy_with_a_local_client_is_served(http, headers):
    assert http.get("/actions", headers=headers).status_code == 200


@pytest.mark.parametrize("headers", [b"", b"Connection: upgrade\r\nUpgrade: h2c\r\n"])
def test_with_no_key_http_1_0_is_refused(service, headers):
    with socket.create_connection(("127.0.0.1", service.port), timeout=30) as connection:
        connection.sendall(b"GET /actions HTTP/1.0\r\n%b\r\n" % headers)
        assert connection.makefile().readline().startswith("HTTP/1.1 403")


@needs_program("nginx")
def test_a_visitor_through_nginxs_default_proxy_pass_needs_a_key(service, serve, tmp_path):
    with behind_nginx(service, tmp_path) as http:
        assert "proxy" in problem(http.get("/actions"), 403)["detail"]
        problem(http.post("/echo"), 403)
        assert http.answers("/readyz")
    keyed = serve(TASKS, "--workers", 1, env={"ACTIOND_API_KEY": "sesame"})
    with behind_nginx(keyed, tmp_path) as http:
        problem(http.get("/actions"), 401)
        assert http.get("/actions", headers={"Authorization": "Bearer sesame"}).status_code == 200
