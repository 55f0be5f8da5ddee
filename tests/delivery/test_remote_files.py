import pytest

from tests.outbound.site import HANG, redirect


def test_a_file_comes_from_an_allowed_host(world):
    url = world.site.route("/my%20notes.md", (200, {"Content-Type": "text/x-notes"}, b"hello"))
    action = world.http.run("/read", {"object": {"contentUrl": url}})
    assert action["result"] == ["my notes.md", "text/x-notes", "hello"]
    assert world.http.run("/fetch", {"url": url})["result"] == "hello"


def test_no_file_comes_from_another_host(world):
    answer = world.http.post("/read", json={"object": {"contentUrl": world.barred.url + "?hush"}})
    assert answer.status_code == 422
    assert "--allow-host" in answer.text and "hush" not in answer.text
    for url in (world.barred.url, world.site.route("/elsewhere", redirect(world.barred.url, 302))):
        assert "--allow-host" in world.http.run("/fetch", {"url": url})["error"]["description"]
    assert not world.barred.requests


@pytest.mark.parametrize("path", ["/read", "/fetch"])
def test_a_cancel_ends_a_download_without_killing_the_worker(world, path):
    url = world.site.route(path, HANG)
    action = world.http.submit(path, {"object": {"contentUrl": url}, "url": url})
    world.site.wait_for(path)
    processes = world.service.part("pool").children()
    world.http.post(action["execution"]["url"] + "/cancel")
    assert world.http.finished(action)["actionStatus"] == "CanceledActionStatus"
    assert all(process.is_running() for process in processes)
