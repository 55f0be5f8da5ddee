import asyncio
import gzip
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing

import pytest

from actiond.model.errors import RequestError
from actiond.model.limits import Limits
from actiond.outbound.client import Outbound, read_body_start
from actiond.outbound.download import download
from tests.outbound.site import HANG, redirect, status


def call(url, *sites, method="GET", seconds=10, **options):
    async def run():
        async with (
            aclosing(Outbound(tuple(site.host for site in sites))) as outbound,
            outbound.request(method, url, seconds=seconds, **options) as response,
        ):
            return await read_body_start(response)

    return asyncio.run(run())


def test_no_host_is_allowed_by_default(site, tmp_path):
    with pytest.raises(RequestError, match="--allow-host"):
        asyncio.run(download(site.url, tmp_path / "file", Limits()))
    assert not site.requests


@pytest.mark.parametrize(("method", "code"), [("GET", 302), ("POST", 307), ("POST", 302)])
def test_a_redirect_to_a_host_that_is_not_allowed_is_refused(site, other, method, code):
    url = site.route("/a", redirect(other.url + "/b?secret", code))
    with pytest.raises(
        RequestError, match=f"/a redirects.*/b is not allowed.*--allow-host {other.host}"
    ):
        call(url, site, method=method)
    assert not other.requests


@pytest.mark.parametrize(("userinfo", "key"), [("me:word@", None), ("", "word")])
def test_credentials_and_cookies_stay_with_their_host(site, other, userinfo, key):
    site.route("/a", redirect("/b"))
    site.route("/b", (307, {"Location": other.url + "/c", "Set-Cookie": "a=b"}, b""))
    call(f"http://{userinfo}{site.host}/a", site, other, method="POST", content=b"x", api_key=key)
    wanted = "Bearer word" if key else "Basic bWU6d29yZA=="
    assert [each.headers["Authorization"] for each in site.requests] == [wanted, wanted]
    [last] = other.requests
    assert (last.body, last.headers["Authorization"], last.headers["Cookie"]) == (b"x", None, None)


def test_proxy_variables_are_ignored(site, other, monkeypatch):
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, other.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    call(site.url, site)
    assert site.requests and not other.requests


def test_time_redirects_and_answers_are_bounded(site):
    with pytest.raises(ConnectionError, match=r"/slow took longer than 0\.1 s"):
        call(site.route("/slow", HANG) + "?secret", site, seconds=0.1)
    with pytest.raises(RequestError, match="more than 5 times"):
        call(site.route("/loop", redirect("/loop")), site)
    assert 0 < len(call(site.route("/long", (200, {}, b"x" * 5_000_000)), site)) < 200_000


@pytest.mark.parametrize(
    ("answer", "error", "message"),
    [
        ((200, {"Content-Length": "1001"}, b""), RequestError, "--max-upload"),
        ((200, {}, b"x" * 1001), RequestError, "--max-upload"),
        (
            (200, {"Content-Encoding": "gzip"}, gzip.compress(b"x" * 1001)),
            RequestError,
            "--max-upload",
        ),
        ((200, {"Content-Encoding": "gzip, gzip"}, b""), RequestError, "Content-Encoding"),
        ((200, {"Content-Length": "10"}, b"short"), ConnectionError, "failed"),
        (status(404), RequestError, "answered 404"),
        (status(503), ConnectionError, "answered 503"),
    ],
)
def test_a_download_that_is_too_large_or_broken_fails(site, tmp_path, answer, error, message):
    limits = Limits(max_upload=1000, allow_host=(site.host,))
    with pytest.raises(error, match=message):
        asyncio.run(download(site.route("/file", answer), tmp_path / "file", limits))


def test_components_that_do_not_call_out_do_not_load_httpx():
    modules = "actiond.pool.worker.main, actiond.broker.server, actiond.service.serve"
    script = f"import sys, {modules}; print('httpx' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_a_download_needs_no_thread_of_the_callers_loop(site, tmp_path):
    """`ctx.fetch` occupies one of the loop's threads, and a DNS look-up needs another."""
    url = site.route("/a", (200, {}, b"hello")).replace("127.0.0.1", "localhost")
    limits = Limits(allow_host=(f"localhost:{site.server_port}",))

    async def fetch():
        loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(1))
        future = asyncio.run_coroutine_threadsafe(download(url, tmp_path / "a", limits), loop)
        await asyncio.to_thread(future.result)

    asyncio.run(fetch())
    assert (tmp_path / "a").read_bytes() == b"hello"
