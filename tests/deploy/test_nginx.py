"""deploy/nginx.conf under a real nginx, with only its addresses and its pid file changed."""

import socket
import subprocess

import pytest

from tests.deploy.files import DEPLOY
from tests.support.programs import needs_program
from tests.support.service import Http, free_port, wait_until

pytestmark = needs_program("nginx")


@pytest.fixture
def proxy(tmp_path, start_cluster):
    """nginx before a live gateway and a dead one. Yields a client, and the log's path."""
    cluster = start_cluster(gateway_options=("--max-upload", "4MiB"))
    port, text = free_port(), (DEPLOY / "nginx.conf").read_text()
    # Debian's build keeps temporary files where only root may write.
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    for old, new in {
        "gateway-1:8000": f"127.0.0.1:{free_port()}",
        "gateway-2:8000": f"127.0.0.1:{cluster.port}",
        "listen 8080": f"listen 127.0.0.1:{port}",
        "/tmp/nginx.pid": "nginx.pid",
        "http {": "http {" + "".join(f"{kind}_temp_path {kind};" for kind in kinds),
    }.items():
        assert old in text
        text = text.replace(old, new)
    (tmp_path / "nginx.conf").write_text(text)
    nginx = ["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    log = tmp_path / "nginx.log"
    with log.open("ab") as output, Http(port) as http:
        assert subprocess.call([*nginx, "-t"], stdout=output, stderr=output) == 0, log.read_text()
        process = subprocess.Popen([*nginx, "-g", "daemon off;"], stdout=output, stderr=output)
        try:
            wait_until(lambda: http.answers("/healthz?token=SECRET"), what="nginx")
            yield http, log
        finally:
            process.terminate()
            process.wait()


def test_uploads_and_streams_pass_through_and_no_query_string_is_logged(proxy):
    http, log = proxy
    assert http.post("/blobs", content=bytes(3 << 20)).is_success

    # A proxy that buffers would wait for this body, which never comes.
    with socket.create_connection(("127.0.0.1", http.base_url.port), timeout=10) as upload:
        upload.sendall(
            b"POST /blobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 5000000\r\n\r\n"
        )
        assert upload.recv(4096).startswith(b"HTTP/1.1 413")

    with http.stream("GET", "/events/queues", timeout=10) as stream:
        assert "event: change" in stream.iter_lines()

    wait_until(lambda: "502, 200" in log.read_text(), what="the dead gateway in the log")
    assert "SECRET" not in log.read_text()
