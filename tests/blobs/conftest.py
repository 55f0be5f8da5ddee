import pytest

from tests.support.s3 import s3_server


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def use_env(monkeypatch):
    def use(env):
        for name, value in env.items():
            monkeypatch.setenv(name, value)

    return use
