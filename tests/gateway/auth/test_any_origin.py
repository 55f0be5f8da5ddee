"""`--cors "*"` must not hand a keyless service to every web page."""

from tests.docs.manual import ROOT

TASKS = ROOT / "workers/examples/tasks.py"
PAGE = {"Origin": "https://other.example"}


def test_any_origin_is_refused_while_there_is_no_key(serve):
    answer = serve(TASKS, "--cors", "*").http.get("/actions", headers=PAGE)
    assert answer.status_code == 403 and "`*` needs a key" in answer.json()["detail"]


def test_any_origin_is_admitted_with_a_key(serve):
    http = serve(TASKS, "--cors", "*", env={"ACTIOND_API_KEY": "key"}).http
    answer = http.get("/actions", headers=PAGE | {"Authorization": "Bearer key"})
    assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (200, "*")
