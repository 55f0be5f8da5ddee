"""Attempts that need S3 while it is away."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from actiond.blobs import BlobsUnavailable, open_blobs
from tests.blobs.test_service import CONTENT, TASKS
from tests.support.s3 import s3_env
from tests.support.service import wait_until


class Front(ThreadingHTTPServer):
    """Passes requests on to S3, but answers those of the methods in `down` with that status."""

    def __init__(self, s3):
        self.down = {}
        self.stalled_puts = 0
        front = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                if status := front.down.get(self.command):
                    return self.send_error(status)
                if self.command == "PUT" and front.stalled_puts:
                    front.stalled_puts -= 1
                    self.send_response(400)
                    self.end_headers()
                    return self.wfile.write(b"<Error><Code>RequestTimeout</Code></Error>")
                url, headers = s3.endpoint + self.path, self.headers.items()
                real = httpx.request(
                    self.command, url, headers=headers, content=body, trust_env=False
                )
                self.send_response_only(real.status_code)
                for name, value in real.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(real.content)

            do_PUT = do_POST = do_DELETE = do_HEAD = do_GET

        super().__init__(("127.0.0.1", 0), Handler)
        self.env = s3_env(f"http://127.0.0.1:{self.server_port}")


@pytest.fixture
def front(s3):
    with Front(s3) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_an_attempt_with_no_retries_outlasts_an_outage_or_is_canceled(serve, tmp_path, s3, front):
    def waits(count):
        wait_until(lambda: service.log.count("waiting for the files' store") == count)

    (tmp_path / "tasks.py").write_text(TASKS.replace("action\n", "action(cancel_grace=1)\n"))
    service = serve("tasks.py", "--blobs", s3.url + "/outage", env=front.env)
    http = service.http
    media = http.post("/blobs", content=CONTENT).json()

    front.down = {"GET": 503, "PUT": 503}
    action = http.submit("/reverse", {"object": media})
    waits(1)
    del front.down["GET"]
    waits(2)
    del front.down["PUT"]
    action = http.finished(action)
    assert (action["actionStatus"], action["execution"]["attempt"]) == ("CompletedActionStatus", 1)
    assert http.get(action["result"]["contentUrl"]).content == CONTENT[::-1]
    assert s3.unfinished_uploads() == []

    front.down = {"GET": 503}
    action = http.submit("/reverse", {"object": media})
    waits(3)
    processes = service.part("pool").children()
    http.post(action["execution"]["url"] + "/cancel")
    assert http.finished(action)["actionStatus"] == "CanceledActionStatus"
    assert all(process.is_running() for process in processes)


@pytest.mark.parametrize("status", [301, 400, 403])
def test_a_refusal_is_not_waited_out(s3, front, use_env, tmp_path, status):
    use_env(front.env)
    front.down = {"GET": status}
    with pytest.raises(BlobsUnavailable):
        open_blobs(s3.url).copy_to("a" * 32, tmp_path / "out", lambda _: pytest.fail("it waited"))


def test_a_request_timeout_is_retried(s3, front, use_env, tmp_path):
    use_env(front.env)
    front.stalled_puts = 2
    (tmp_path / "in").write_text("text")
    bucket = open_blobs(s3.url + "/stalled")
    bucket.copy_to(bucket.add(tmp_path / "in", "in", "text/plain").id, tmp_path / "out")
    assert (tmp_path / "out").read_text() == "text"


def test_the_pause_can_end_the_wait(s3, front, use_env, tmp_path):
    def stop(_):
        raise KeyboardInterrupt

    use_env(front.env)
    front.down = {"PUT": 503}
    (tmp_path / "in").write_text("text")
    with pytest.raises(KeyboardInterrupt):
        open_blobs(s3.url).add(tmp_path / "in", "in", "text/plain", stop)
