"""A secret input reaches its handler, and nothing else."""

from pathlib import Path

import pytest
from pydantic import SecretBytes, SecretStr

from actiond import testing
from tests.delivery.conftest import outcome
from tests.end_to_end.payment_tasks import fingerprint, pay
from tests.outbound.site import Site
from tests.support.service import wait_until

TASKS = Path(__file__).with_name("payment_tasks.py")
MASK = "**********"
TOKEN, CARD = "sk_live_51abc", "4242424242424242"
DEFAULT_PIN = SecretBytes(b"the default pin")


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        yield site


@pytest.fixture(scope="module")
def shop(serve_for_module, site):
    return serve_for_module(TASKS, "--workers", 1, "--allow-host", site.host)


def assert_nothing_shows_a_secret(shop):
    listing = shop.http.get("/actions")
    shown = [listing.text, shop.http.get("/schedules").text, shop.log]
    for action in listing.json()["itemListElement"]:
        shown += [shop.http.get(action["execution"][url]).text for url in ("eventsUrl", "url")]
    assert [text for text in shown if TOKEN in text or CARD in text] == []


def test_only_the_handler_gets_a_secret_at_any_depth(shop, site):
    sent = {"token": TOKEN, "cards": [{"holder": "Ada", "number": CARD}]}
    accepted = shop.http.submit("/pay", sent | {"dispatch": {"callback": site.url + "/paid"}})
    done = shop.http.finished(accepted)
    for action in (accepted, done):
        assert (action["token"], action["cards"]) == (MASK, [{"holder": "Ada", "number": MASK}])
    assert done["result"] == fingerprint(SecretStr(TOKEN), SecretStr(CARD), DEFAULT_PIN)
    assert outcome(shop.http, done)["status"] == "delivered"
    [callback] = site.requests
    assert MASK.encode() in callback.body and TOKEN.encode() not in callback.body
    assert_nothing_shows_a_secret(shop)


def test_an_error_that_quotes_it_is_masked_and_a_retry_still_has_it(shop):
    failed = shop.http.run("/pay", {"token": TOKEN, "fail": True})
    assert failed["error"]["description"] == f"cannot reach https://bank.test/?key={MASK}"
    again = shop.http.run(failed["execution"]["url"] + "/retry")
    assert again["error"]["description"] == failed["error"]["description"]
    done = shop.http.run(again["execution"]["url"] + "/retry", {"fail": False})
    assert done["result"] == fingerprint(SecretStr(TOKEN), DEFAULT_PIN)
    assert f"key={MASK}" in shop.log
    assert_nothing_shows_a_secret(shop)


def test_the_mask_is_refused_as_input_and_a_refusal_quotes_no_secret(shop):
    masked = shop.http.post("/pay", json={"token": MASK})
    assert masked.status_code == 422 and masked.json()["errors"][0]["pointer"] == "/token"
    cards = [{"holder": "Ada", "number": int(CARD)}]
    wrong_type = shop.http.post("/pay", json={"token": TOKEN, "cards": cards})
    assert wrong_type.status_code == 422 and CARD not in wrong_type.text


def test_a_next_action_gets_it_and_a_refused_one_does_not_show_it(shop):
    done = shop.http.run("/pay-later", {"token": TOKEN})
    assert done["result"] == fingerprint(SecretStr(TOKEN), DEFAULT_PIN)
    for slip in ({"kind": "PyAction"}, {"extra": True}):
        assert shop.http.run("/pay-later", {"token": TOKEN} | slip)["result"] == "refused"
    assert_nothing_shows_a_secret(shop)


def test_a_schedule_passes_it_on_and_shows_the_mask(shop):
    schedule = {"every": 0.05, "times": 1, "action": {"@type": "PayAction", "token": TOKEN}}
    assert shop.http.put("/schedules/rent", json=schedule).json()["action"]["token"] == MASK
    url = wait_until(lambda: shop.http.get("/schedules").json()[0].get("lastAction"))
    done = shop.http.finished({"execution": {"url": url}})
    assert done["result"] == fingerprint(SecretStr(TOKEN), DEFAULT_PIN)
    assert_nothing_shows_a_secret(shop)


def test_a_log_handler_of_the_users_own_writes_the_mask(serve, tmp_path):
    set_up = "import logging\nlogging.basicConfig(level='INFO', format='own: %(message)s', force=1)"
    (tmp_path / "tasks.py").write_text(f"{TASKS.read_text()}\n{set_up}\n")
    shop = serve("tasks.py", "--workers", 1)
    shop.http.run("/pay", {"token": TOKEN, "fail": True})
    assert f"own: calling {MASK}" in shop.log and f"key={MASK}" in shop.log
    assert_nothing_shows_a_secret(shop)


def test_a_local_run_masks_it_too():
    done = testing.run(pay, {"token": SecretStr(TOKEN)}).action
    assert (done["token"], done["result"]) == (MASK, fingerprint(SecretStr(TOKEN), DEFAULT_PIN))
