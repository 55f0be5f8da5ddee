"""A misspelt `ACTIOND_…` variable stops the command, and other variables do not."""

import pytest

from tests.docs.manual import ROOT
from tests.support.service import Part

TASKS = ROOT / "workers/examples/tasks.py"


@pytest.mark.parametrize(
    ("typed", "meant"), [("APIKEY", "API_KEY"), ("STORAGE", "STORE"), ("KEPP", "KEEP")]
)
def test_a_misspelt_variable_stops_start_up(tmp_path, typed, meant):
    part = Part(tmp_path, "serve", TASKS, "--port", 0, env={f"ACTIOND_{typed}": "x"})
    try:
        assert part.process.wait(30) == 78
    finally:
        part.kill()
    assert f"ACTIOND_{typed} is no option's variable; did you mean ACTIOND_{meant}?" in part.log


def test_variables_of_kubernetes_and_of_other_commands_pass(serve):
    names = ["SERVICE_HOST", "SERVICE_PORT", "PORT_8000_TCP", "BROKER_PORT", "URL", "CLIENT_KEY"]
    assert serve(TASKS, env={f"ACTIOND_{name}": "x" for name in names}).http.answers("/readyz")
