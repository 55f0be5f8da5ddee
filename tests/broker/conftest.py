import pytest

from tests.broker.harness import Harness


@pytest.fixture
def make_harness(tmp_path, store):
    made = []

    def make(**options):
        made.append(Harness(tmp_path / f"data-{len(made)}", store=store, **options))
        return made[-1]

    yield make
    for harness in made:
        harness.close()


@pytest.fixture
def harness(make_harness):
    return make_harness()


@pytest.fixture
def sqlite_harness(tmp_path):
    """For a test of thousands of turns that is not about the store, and slow on PostgreSQL."""
    harness = Harness(tmp_path / "sqlite-data")
    yield harness
    harness.close()
