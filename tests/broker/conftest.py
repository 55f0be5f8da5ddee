import pytest

from tests.broker.rig import Rig


@pytest.fixture
def make_rig(tmp_path, store):
    made = []

    def make(**options):
        made.append(Rig(tmp_path / f"data-{len(made)}", store=store, **options))
        return made[-1]

    yield make
    for rig in made:
        rig.close()


@pytest.fixture
def rig(make_rig):
    return make_rig()
