import pytest

from tests.faults.watching import TASKS


@pytest.fixture(scope="module")
def service(serve_for_module):
    return serve_for_module(TASKS, "--workers", 2)
