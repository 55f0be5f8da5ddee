"""An HTTP server on loopback that records requests, and answers as a test tells it to."""

import contextlib
import threading
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.service import wait_until

Request = namedtuple("Request", "method path headers body")
HANG = object()  # no answer, until the site is released


class Site(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.requests = []
        self.answers = {}
        self.released = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def route(self, path, *answers):
        """Each answer is `(status, headers, body)` or HANG; the last repeats. Returns the URL."""
        self.answers[path] = list(answers)
        return self.url + path

    def got(self, path):
        return [each for each in self.requests if each.path.partition("?")[0] == path]

    def wait_for(self, path, count=1):
        wait_until(lambda: len(self.got(path)) >= count, what=f"{count} requests to {path}")
        return self.got(path)

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answers = self.server.answers.get(self.path.partition("?")[0], [status(200)])
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        self.server.requests.append(Request(self.command, self.path, self.headers, body))
        if answer is HANG:
            self.server.released.wait()
            answer = status(200)
        with contextlib.suppress(ConnectionError):
            self.send_response(answer[0])
            for name, value in answer[1].items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer[2])

    do_GET = do_POST = do_PUT = answer

    def log_message(self, *_):
        pass


def status(code):
    return code, {}, b""


def redirect(url, code=307):
    return code, {"Location": url}, b""
