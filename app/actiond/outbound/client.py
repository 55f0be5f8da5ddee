"""An HTTP client that calls only allowed hosts, with a time limit.

It raises `RequestError` if a retry cannot help, and otherwise `ConnectionError`.
"""

import asyncio
import base64
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from functools import cache

import httpx

from actiond.model.errors import RequestError
from actiond.model.hosts import host_and_port, host_fault, shown

_MAX_REDIRECTS = 5
_MAX_BODY_BYTES = 64 * 1024
_TIMEOUTS = httpx.Timeout(60, connect=10).as_dict()
# These expand a read at most a thousandfold. Other or stacked encodings have no such bound.
_ENCODINGS = ("identity", "gzip", "deflate")
_tls = cache(httpx.create_ssl_context)


class Outbound:
    """Uses a bare httpx transport, which has no proxies, cookies or .netrc, and logs no URL."""

    def __init__(self, allowed: tuple[str, ...]) -> None:
        self._allowed = allowed
        self._transport = httpx.AsyncHTTPTransport(
            verify=_tls(), limits=httpx.Limits(max_connections=None, max_keepalive_connections=20)
        )

    async def aclose(self) -> None:
        await self._transport.aclose()

    @asynccontextmanager
    async def request(
        self,
        method: str,
        url: str,
        *,
        seconds: float,
        headers: Mapping[str, str] | None = None,
        content: bytes | None = None,
        api_key: str | None = None,
    ) -> AsyncIterator[httpx.Response]:
        """Yield the response with its body unread. `seconds` also covers reading the body."""
        self._check(url, "")
        try:
            async with asyncio.timeout(seconds):
                response = await self._follow(
                    method, httpx.URL(url), headers or {}, content, api_key
                )
                async with aclosing(response):
                    yield response
        except TimeoutError:
            raise ConnectionError(f"{shown(url)} took longer than {seconds:g} s") from None
        except httpx.HTTPError as error:
            # A protocol error quotes what the other side sent, which may repeat the request.
            cause = str(error) if isinstance(error, httpx.NetworkError) else ""
            cause = cause or type(error).__name__
            raise ConnectionError(f"the request to {shown(url)} failed: {cause}") from None
        except (httpx.InvalidURL, UnicodeError):
            raise RequestError(422, f"{shown(url)} is, or redirects to, a malformed URL") from None

    async def _follow(
        self,
        method: str,
        first: httpx.URL,
        headers: Mapping[str, str],
        content: bytes | None,
        api_key: str | None,
    ) -> httpx.Response:
        url, preamble = first, ""
        for _ in range(_MAX_REDIRECTS + 1):
            self._check(str(url), preamble)  # Check the parsed URL, which httpx will connect to.
            request = httpx.Request(
                method,
                url,
                headers={"User-Agent": "actiond", "Accept-Encoding": "identity", **headers},
                content=content,
                extensions={"timeout": _TIMEOUTS},
            )
            if _origin(url) == _origin(first) and (credentials := _credentials(first, api_key)):
                request.headers["Authorization"] = credentials
            response = await self._transport.handle_async_request(request)
            response.request = request
            if not response.has_redirect_location:
                return response
            await response.aclose()
            preamble = f"{shown(str(url))} redirects, and "
            url = url.join(response.headers["Location"])
            if method != "GET" and response.status_code not in (307, 308):
                self._check(str(url), preamble)
                raise RequestError(
                    422,
                    f"{preamble}its {response.status_code} would drop the body: "
                    f"give {shown(str(url))} itself, or have it answer 307 or 308",
                )
        raise RequestError(422, f"{shown(str(first))} redirects more than {_MAX_REDIRECTS} times")

    def _check(self, url: str, preamble: str) -> None:
        if fault := host_fault(url, self._allowed):
            raise RequestError(422, preamble + fault)


def answered(response: httpx.Response) -> str:
    return f"{shown(str(response.url))} answered {response.status_code}"


def is_retryable(response: httpx.Response) -> bool:
    """Return whether the same request could succeed later."""
    return response.status_code >= 500 or response.status_code in (408, 425, 429)


def is_readable(response: httpx.Response) -> bool:
    return (response.headers.get("Content-Encoding") or "identity").lower() in _ENCODINGS


async def read_body_start(response: httpx.Response) -> bytes:
    """Read the start of a body. Reading a short body to its end frees the connection for reuse."""
    body = b""
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > _MAX_BODY_BYTES:
            break
    return body


def _origin(url: httpx.URL) -> tuple[str, str | None]:
    return url.scheme, host_and_port(str(url))


def _credentials(url: httpx.URL, api_key: str | None) -> str | None:
    if api_key:
        return f"Bearer {api_key}"
    if url.userinfo:
        return "Basic " + base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
    return None
