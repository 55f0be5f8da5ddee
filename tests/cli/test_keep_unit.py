import pytest

from tests.support.service import Part


@pytest.mark.parametrize(("options", "env"), [(["--keep", "7"], {}), ([], {"ACTIOND_KEEP": "7"})])
def test_keep_without_a_unit_is_refused(tmp_path, request, options, env):
    broker = Part(tmp_path, "broker", "--bind", "tcp://127.0.0.1:*", *options, env=env)
    request.addfinalizer(broker.kill)
    assert broker.process.wait(20) == 2
    assert "needs a unit" in broker.log
