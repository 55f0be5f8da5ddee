import pytest

from actiond.testing import serve
from tests.client import tasks


@pytest.fixture(scope="package")
def client():
    with serve(tasks.add, options=["--workers", "1"]) as client:
        yield client
