import os
import subprocess
import sys

import psutil
import pytest

from actiond import action
from actiond.model.errors import SetupError
from actiond.testing import serve
from tests.support.service import is_running, wait_until

SCRIPT = """
from actiond import action
from actiond.testing import serve

@action
def hello():
    return "hi"

if __name__ == "__main__":
    with serve(hello) as client:
        print(client.submit(hello).result(30), flush=True)
        input()
"""


@pytest.mark.parametrize("killed", [False, True])
def test_nothing_is_left_behind(tmp_path, killed):
    (tmp_path / "script.py").write_text(SCRIPT)
    (temporary := tmp_path / "t").mkdir()
    env = os.environ | {"TMPDIR": str(temporary), "ACTIOND_API_KEY": "of another service"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path, env=env, **pipes) as script:
        assert script.stdout.readline() == b"hi\n"
        processes = psutil.Process(script.pid).children(recursive=True)
        assert processes and list(temporary.iterdir())
        script.kill() if killed else script.communicate(b"\n")
    wait_until(lambda: not any(is_running(each.pid) for each in processes))
    assert list(temporary.iterdir()) == []
    assert not (tmp_path / ".actiond").exists()


def test_the_cause_of_a_failed_start_is_shown(tmp_path):
    (tmp_path / "broken.py").write_text("import no_such_module")
    with pytest.raises(SetupError, match="no_such_module"), serve(tmp_path / "broken.py"):
        pass


def test_a_local_function_is_refused():
    @action
    def local():
        pass

    with pytest.raises(SetupError, match="at the top of a file"), serve(local):
        pass
