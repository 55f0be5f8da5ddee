import pytest

from tests.gateway.checks import TASKS
from tests.support.service import Service

LIMITS = (
    *("--max-action-size", 50_000, "--max-batch", 20, "--max-batch-size", 200_000),
    *("--max-upload", 3_000_000),
)


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    started = Service(tmp_path_factory.mktemp("gateway"), TASKS, "--workers", 2, *LIMITS)
    yield started
    started.kill()
    started.http.close()


@pytest.fixture
def http(service):
    return service.http


@pytest.fixture
def gate(tmp_path):
    """Yield a path. A GateAction runs until that file exists."""
    path = tmp_path / "gate"
    yield path
    path.touch()
