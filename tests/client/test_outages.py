import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from actiond import AsyncClient, Client, ServiceError, ServiceUnreachable
from tests.client import tasks
from tests.outbound.site import HANG, Site
from tests.support.service import free_port, wait_until


@pytest.fixture
def front():
    """`front(answer)` starts a server whose `answer(request, body)` gives bytes, or hangs up."""
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                self.wfile.write(answer(self, body))

            do_POST = do_GET

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def reply(status, body=b"", header="x: y"):
    return f"HTTP/1.0 {status} X\r\n{header}\r\ncontent-length: {len(body)}\r\n\r\n".encode() + body


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_events_and_results_survive_a_restart(serve, tmp_path, ending):
    service = serve(tasks.__file__, "--drain", "0")
    url, gate = f"127.0.0.1:{service.port}", tmp_path / "gate"
    seen, seen_async = [], []

    async def follow():
        async with AsyncClient(url) as remote:
            async for event in (await remote.get(handle.id)).events():
                seen_async.append(event)

    def said(events):
        return "".join("".join(data["chunks"]) for kind, data in events if kind == "output")

    with Client(url) as client, ThreadPoolExecutor() as threads:
        handle = client.submit(tasks.talk, gate=str(gate))
        result = threads.submit(client.get(handle.id).result, 60)
        streams = [
            threads.submit(lambda: [seen.append(event) for event in handle.events()]),
            threads.submit(asyncio.run, follow()),
        ]
        wait_until(lambda: said(seen) == said(seen_async) == "0 1 2 ")
        wait_until(lambda: any(data.get("progress", {}).get("value") == 50 for _, data in seen))
        getattr(service, ending)()
        meanwhile = threads.submit(client.submit, tasks.add, a=1)
        gate.touch()
        service.start()
        assert result.result() == "said"
        assert meanwhile.result().result(30) == 2
        for stream in streams:
            stream.result()
    stored = [(kind, data) for _, kind, data in service.http.events(handle.action)]
    assert seen == seen_async == stored
    assert said(seen) == "0 1 2 3 4 5 "


@pytest.mark.parametrize("identity", [{}, {"@id": "_:blank"}])
def test_a_submit_whose_answers_are_lost_is_stored_once(client, front, identity, tmp_path):
    answers = [b"", reply(503)]

    def relay(request, body):
        headers = {name: value for name, value in request.headers.items() if name != "Host"}
        real = httpx.post(client.url + request.path, content=body, headers=headers)
        return answers.pop() if answers else reply(real.status_code, real.content)

    (file := tmp_path / "a.txt").write_text("a")
    with Client(front(relay)) as flaky:
        handle = flaky.submit(tasks.shout, object=file, agent=tmp_path.as_uri(), **identity)
    assert not answers
    assert [each.id for each in client.actions(agent=tmp_path.as_uri())] == [handle.id]
    assert identity or not handle.duplicate


def test_a_service_that_was_never_there_fails_at_once():
    client = Client(f"127.0.0.1:{free_port()}", patience=3600)
    with pytest.raises(ServiceUnreachable, match=f"cannot reach actiond at {client.url}"):
        client.queues()


def test_patience_ends(front):
    with pytest.raises(ServiceUnreachable, match="gave no answer"):
        Client(front(lambda *_: b""), patience=0.1).queues()
    with pytest.raises(ServiceError, match="disk is full"):
        Client(front(lambda *_: reply(503, b'{"detail":"disk is full"}')), patience=0.1).queues()


def test_a_broken_download_starts_again(front, tmp_path):
    answers = [reply(200, b"whole"), reply(200, b"a longer first try")[:-3]]
    with Client(front(lambda *_: answers.pop())) as client:
        assert client.download("/blobs/x", tmp_path).read_bytes() == b"whole"


def test_the_key_goes_to_no_other_origin(front, tmp_path, monkeypatch):
    strays, keys = [], []
    other = front(lambda request, _: strays.append(request.path) or reply(200))
    monkeypatch.setenv("http_proxy", other)

    def redirect(request, _):
        keys.append(request.headers["authorization"])
        return reply(302, header=f"location: {other}/x")

    with Client(front(redirect), api_key="secret\n") as client:
        for url in (f"{other}/x", f"{client.url}@{other[7:]}/x"):
            with pytest.raises(ValueError, match="is not on the service"):
                client.download({"contentUrl": url}, tmp_path)
        with pytest.raises(ServiceError, match="redirects to"):
            client.download(other.removeprefix("http:"), tmp_path)
    assert (keys, strays, list(tmp_path.iterdir())) == (["Bearer secret"], [], [])


def test_a_canceled_async_download_leaves_no_file(tmp_path):
    async def use(url):
        async with AsyncClient(url) as remote:
            download = asyncio.create_task(remote.download("/blobs/x", tmp_path))
            await asyncio.to_thread(site.wait_for, "/blobs/x")
            assert list(tmp_path.iterdir())
            download.cancel()
            with pytest.raises(asyncio.CancelledError):
                await download
            assert not list(tmp_path.iterdir())

    with Site() as site:
        site.route("/blobs/x", HANG)
        asyncio.run(use(site.host))


def test_the_certificate_file_counts_on_loopback_too_but_only_for_https(monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    Client("http://localhost:1").close()
    with pytest.raises(ValueError, match="SSL_CERT_FILE"):
        Client("https://localhost:1")
