"""A service's address and API key, and the retrying of requests to it."""

import math
import random
import ssl
import time
from collections.abc import Mapping
from typing import Any

import httpx

from actiond.client.effects import Pause, Plan, Reading, Send
from actiond.client.errors import ClientError, ServiceError, ServiceUnreachable
from actiond.model.errors import FieldError
from actiond.model.text import quoted
from actiond.telemetry.tracing import trace_headers
from actiond.wire.transport.addresses import is_loopback

DEFAULT_PATIENCE = 60.0
_CONNECT_TIMEOUT_SECONDS = 5.0
_READ_TIMEOUT_SECONDS = 45.0  # This is three missed keep-alive comments of a stream.
_UNAVAILABLE = (502, 503, 504)  # A proxy answers 502 or 504 while a gateway restarts.


class Endpoint:
    def __init__(self, url: str, api_key: str | None, patience: float) -> None:
        address = _parsed(url)
        self.url = str(address).rstrip("/")
        self.patience = patience
        self.reached = False
        self.http_options: dict[str, Any] = {
            "trust_env": not is_loopback(address.host),  # HTTP_PROXY must not see a local API key.
            "limits": httpx.Limits(max_connections=None),  # Each waiting handle holds a connection.
        }
        if address.scheme == "https":
            self.http_options["verify"] = _tls_context()
        api_key = (api_key or "").strip()
        if not (api_key.isascii() and api_key.isprintable()):
            raise ValueError("the API key has a line break or a character that is not ASCII")
        self._headers = {"authorization": f"Bearer {api_key}"} if api_key else {}

    def request(
        self,
        method: str,
        path: str,
        headers: Mapping[str, str] | None = None,
        read_timeout: float = _READ_TIMEOUT_SECONDS,
        **content: Any,
    ) -> httpx.Request:
        """Build a request. Only this service's URLs are allowed, so the API key cannot leak."""
        local = path.removeprefix(self.url)
        if not local.startswith("/"):
            raise ValueError(f"{quoted(path)} is not on the service at {self.url}")
        timeout = httpx.Timeout(read_timeout, connect=min(read_timeout, _CONNECT_TIMEOUT_SECONDS))
        return httpx.Request(
            method,
            self.url + local,
            headers={**self._headers, **trace_headers(), **(headers or {})},
            extensions={"timeout": timeout.as_dict()},
            **content,
        )

    def call(self, method: str, path: str, **options: Any) -> Plan[Any]:
        """Send a request that is safe to repeat, and return its JSON response."""
        request = self.request(method, path, **options)
        return self.json_of((yield from Retrier(self).send(request)))

    def json_of(self, response: httpx.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise self.unexpected_response(response) from None

    def unexpected_response(self, response: httpx.Response) -> ServiceError:
        moved = response.headers.get("location") if response.is_redirect else None
        detail = f"redirects to {quoted(moved)}" if moved else "does not answer as actiond does"
        return ServiceError(response.status_code, f"{self.url} {detail}: check the URL")

    def problem(self, response: httpx.Response) -> ServiceError:
        try:
            body = response.json()
            faults = [
                FieldError(each["pointer"], each["detail"]) for each in body.get("errors", ())
            ]
            return ServiceError(response.status_code, str(body["detail"]), faults)
        except (ValueError, LookupError, TypeError, AttributeError):
            return self.unexpected_response(response)


class Retrier:
    """Retries requests through one outage, until the client's `patience` or `deadline` ends."""

    def __init__(self, endpoint: Endpoint, deadline: float = math.inf) -> None:
        self._endpoint = endpoint
        self._deadline = deadline
        self._since: float | None = None

    def send(self, request: httpx.Request, reading: Reading = "whole") -> Plan[httpx.Response]:
        endpoint = self._endpoint
        while True:
            try:
                response: httpx.Response = yield Send(request, reading)
            except httpx.RequestError as error:
                yield from self.after_disconnect(error)
                continue
            endpoint.reached = True
            if response.is_success:
                return response
            if response.status_code not in _UNAVAILABLE:
                raise endpoint.problem(response)
            yield from self._pause(endpoint.problem(response))

    def succeeded(self) -> None:
        self._since = None

    def after_disconnect(self, error: Exception) -> Plan[None]:
        endpoint, cause = self._endpoint, str(error) or type(error).__name__
        if not endpoint.reached and isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
            raise ServiceUnreachable(
                f"cannot reach actiond at {endpoint.url} ({cause}): start it, or check the URL"
            ) from None
        endpoint.reached = True
        message = f"{endpoint.url} gave no answer for {endpoint.patience:g} s ({cause})"
        yield from self._pause(ServiceUnreachable(message))

    def _pause(self, failure: ClientError) -> Plan[None]:
        now = time.monotonic()
        self._since = self._since or now
        if now >= self._deadline:
            raise TimeoutError
        if now - self._since >= self._endpoint.patience:
            failure._in_doubt = True
            raise failure from None
        wait = min(0.05 + (now - self._since) / 2, 1.0) * random.uniform(0.5, 1)
        yield Pause(min(wait, self._deadline - now))


def _tls_context() -> ssl.SSLContext:
    """Load the CA certificates here, as httpx ignores SSL_CERT_FILE without `trust_env`."""
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        raise ValueError(f"cannot read the certificates of SSL_CERT_FILE: {error}") from None


def _parsed(url: str) -> httpx.URL:
    text = url.strip()
    try:
        address = httpx.URL(text if "://" in text else f"http://{text}")
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.userinfo or address.query or address.fragment:
        raise ValueError("the service's URL takes no user, query or fragment; give a key apart")
    has_host = address.host and not text.isdecimal()  # A bare port would parse as an IP address.
    if address.scheme not in ("http", "https") or not has_host or (address.port or 0) > 65535:
        raise ValueError(f"{quoted(url)} is not a URL such as http://localhost:8000")
    return address
