"""uvicorn's HTTP/1.1, changed where it would lose a body, hoard a head or refuse in plain text."""

import httptools
from uvicorn.protocols.http.httptools_impl import STATUS_LINE

from actiond.gateway.http.keep_alive import KeepAliveProtocol
from actiond.gateway.http.responses import problem
from actiond.model.errors import RequestError

MAX_HEAD = 64 * 1024

_NOT_HTTP = "this is not a valid HTTP/1.1 request; if its URL is not ASCII, percent-encode it"


class HttpProtocol(KeepAliveProtocol):
    url = b""
    _room = MAX_HEAD  # what the parser may still take before it gives a request or some body

    def data_received(self, data: bytes) -> None:
        while data and not self.transport.is_closing():
            data = self._parse_some(data)
        if self._idle_since is not None:
            self._begin_idling()

    def _parse_some(self, data: bytes) -> bytes:
        """Returns the rest."""
        room, cycle = self._room, self.cycle
        piece = data[:room]
        self._room -= len(piece)
        try:
            self.parser.feed_data(piece)
        except httptools.HttpParserError:
            self._refuse(400, _NOT_HTTP)
        except httptools.HttpParserUpgrade as offer:
            return self._without_upgrade() + data[offer.args[0] :]
        if self.cycle is not cycle:
            self._room = MAX_HEAD
        elif not self._room:
            status = 414 if len(self.url) > MAX_HEAD // 2 else 431
            self._refuse(status, f"the URL and headers are over the limit of {MAX_HEAD} bytes")
        return data[room:]

    def on_body(self, body: bytes) -> None:
        self._room = MAX_HEAD
        super().on_body(body)

    def _refuse(self, status: int, detail: str) -> None:
        if not self.transport.is_closing():
            response = problem(RequestError(status, detail))
            head = _head(STATUS_LINE[status], [*response.raw_headers, (b"connection", b"close")])
            self.transport.write(head + response.body)
            self.transport.close()

    def _should_upgrade(self) -> bool:
        return True  # which keeps uvicorn from starting on a request that offers an upgrade

    def _without_upgrade(self) -> bytes:
        """The head, to read again: Java's client offers HTTP/2, and the parser skips the body."""
        headers = [header for header in self.headers if header[0] != b"upgrade"]
        if len(headers) == len(self.headers):
            self._refuse(400, "this service is not a proxy, and does not take CONNECT")
        version = self.parser.get_http_version().encode()
        request_line = b"%b %b HTTP/%b\r\n" % (self.parser.get_method(), self.url, version)
        self.parser = httptools.HttpRequestParser(self)
        self._room = MAX_HEAD
        return _head(request_line, headers)


def _head(first_line: bytes, headers: list[tuple[bytes, bytes]]) -> bytes:
    return b"".join([first_line, *(b"%b: %b\r\n" % header for header in headers), b"\r\n"])
