"""What the service stores is private to its user, even in a folder that others can open."""

import os

import pytest

from tests.service.test_serve import TASKS
from tests.support.service import Part


@pytest.fixture(autouse=True)
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def test_new_and_earlier_files_are_private_in_an_open_folder(serve, tmp_path):
    data = tmp_path / ".actiond"
    (data / "blobs").mkdir(parents=True)

    def stored():
        return [*data.glob("store.sqlite*"), *data.glob("blobs/??"), *data.glob("blobs/??/*")]

    def shared(paths):
        return [path for path in paths if path.stat().st_mode & 0o077]

    service = serve(TASKS)
    media = service.http.post("/blobs", content=b"text").json()
    assert Part(tmp_path, "backup", "copy.db").process.wait() == 0
    assert len(stored()) == 5
    assert shared([*stored(), tmp_path / "copy.db"]) == []

    service.kill()
    for path in stored():
        path.chmod(0o755 if path.is_dir() else 0o644)
    service.start()
    assert shared(stored()) == []
    assert service.http.get(media["contentUrl"]).content == b"text"
