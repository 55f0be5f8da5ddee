"""Input is never ignored or misread, whichever way it comes in."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from actiond import Client
from actiond.model.admission.admit import admit
from actiond.model.json.body import parse_body
from actiond.model.limits import Limits
from actiond.sdk.loading.handlers import function_handler
from tests.end_to_end import shop_tasks
from tests.support.service import wait_until

SLIP = {"@type": "RefundAction", "order": 1, "ammount": 5}
LONG = "12345678901234567.89"


@pytest.fixture(scope="module")
def service(serve_for_module):
    return serve_for_module(shop_tasks.__file__, "--workers", 1)


@pytest.fixture
def http(service):
    return service.http


def command(service, *words, stdin=""):
    url = ["--url", f"127.0.0.1:{service.port}"]
    line = [sys.executable, "-m", "actiond.cli", "submit", *words, *url]
    return subprocess.run(line, input=stdin, capture_output=True, text=True, check=False)


def refusal(response, status=422):
    assert response.status_code == status, response.text
    return response.json()["detail"]


@pytest.mark.parametrize(
    ("method", "path", "options"),
    [
        ("POST", "/refunds", {"json": SLIP}),
        ("POST", "/actions", {"json": SLIP}),
        ("POST", "/actions", {"json": [SLIP]}),
        ("POST", "/refunds?order=1", {"files": {"ammount": (None, "5")}}),
        ("POST", "/refunds?order=1", {"files": {"ammount": ("a.txt", b"5")}}),
        ("POST", "/refunds?order=1&ammount=5", {}),
        ("PUT", "/schedules/slip", {"json": {"every": 60, "action": SLIP}}),
    ],
)
def test_a_misspelt_property_is_refused_on_every_way_in(http, method, path, options):
    detail = refusal(http.request(method, path, **options))
    assert "/ammount: " in detail
    assert "'amount'" in detail


def test_a_query_parameter_that_would_be_ignored_is_refused(http):
    valid = {"@type": "RefundAction", "order": 1}
    for path in ("/refunds", "/actions"):
        assert "send 'dry_run' in the body" in refusal(http.post(f"{path}?dry_run=1", json=valid))
        assert "under `dispatch`" in refusal(http.post(f"{path}?delay=5", json=valid))
        assert "/other: " in refusal(http.post(f"{path}?other", json=valid))
    assert http.run("/refunds?order=1", {"amount": 5})["result"] == 5


def test_a_template_refuses_only_near_misses_in_a_form_or_query(http):
    assert "did you mean 'rating'" in refusal(http.post("/reviews", data={"ratting": "1"}))
    assert "send 'rating' in the body" in refusal(http.post("/reviews?rating=1"))
    assert http.post("/reviews?utm_source=a", data={"note": "a"}).is_success


def test_a_next_action_is_checked_and_gets_its_models_in_input_form(service, http):
    slip, sign_in = http.run("/queue-children")["result"]
    with Client(f"127.0.0.1:{service.port}") as client:
        assert "did you mean 'amount'" in client.get(slip).action["error"]["description"]
        assert client.get(sign_in).result(30) == 3
        assert client.submit("SignInAction", login=shop_tasks.Login(pw="abcd")).result(30) == 4


@pytest.mark.parametrize("name", ["at", "day"])
@pytest.mark.parametrize("text", ["20261231", "20261231.10", "1798675200", "31/12/2026"])
def test_a_date_that_could_be_misread_is_refused_with_an_example(http, name, text):
    assert 'such as "2027-01-05' in refusal(http.post("/book", json={name: text}))


def test_a_decimal_sent_as_a_number_keeps_every_digit(http):
    body = f'{{"price": {LONG}, "prices": [1.000000000000000001, 0.1], "weight": {LONG}}}'
    assert http.finished(http.post("/book", content=body).json())["result"] == {
        "price": LONG,
        "prices": ["1.000000000000000001", "0.1"],
        "weight": float(LONG),
    }


def test_a_decimal_keeps_its_digits_in_a_file_of_actions(service):
    sent = f'{{"@type": "BookAction", "price": {LONG}, "tags": ["é"]}}'
    printed = command(service, "-", "--wait", stdin=sent).stdout
    assert json.loads(printed) == {"price": LONG, "tags": ["é"]}


def test_a_decimal_keeps_its_digits_in_a_schedule(http):
    body = f'{{"every": 0.05, "times": 1, "action": {{"@type": "BookAction", "price": {LONG}}}}}'
    assert http.put("/schedules/price", content=body).is_success
    url = wait_until(lambda: http.get("/schedules").json()[0].get("lastAction"))
    assert http.finished(http.get(url).json())["result"] == {"price": LONG}


def test_the_digest_of_a_long_number_is_that_of_its_float():
    book, text = function_handler(shop_tasks.book).action_type, f'{{"price": {LONG}}}'
    exact, rounded = (
        admit(document, book, action_id="1", limits=Limits())
        for document in (parse_body(text.encode(), Limits()), json.loads(text))
    )
    assert exact.digest == rounded.digest


def test_a_list_without_quotes_is_refused_on_the_command_line(service):
    assert "looks like a list" in command(service, "BookAction", "tags=[a,b]").stderr
    printed = command(service, "BookAction", 'tags=["a","b"]', "tags=[c] d", "--wait").stdout
    assert json.loads(printed) == {"tags": ["a", "b", "[c] d"]}


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("order,amount\n1,5\n", "looks like CSV"),
        ('\ufeff"order";"amount"\r\n1;5\r\n', "looks like CSV"),
        ("{order:1}", "a shell may have removed"),
        ("'{@type: RefundAction}'", "a shell may have removed"),
    ],
)
def test_csv_and_json_without_quotes_are_named(service, http, tmp_path: Path, text, advice):
    assert advice in refusal(http.post("/refunds", content=text), 400)
    (path := tmp_path / "orders.csv").write_text(text)
    assert advice in command(service, path).stderr
