import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from actiond import ActionFailed, Client, ServiceError
from tests.support.service import wait_until

TASKS = Path(__file__).with_name("payment_tasks.py")


@pytest.fixture(scope="module")
def shop(serve_for_module):
    return serve_for_module(TASKS, "--workers", 1)


def keys_charged(shop, order):
    charges = map(str.split, (shop.folder / "charges.txt").read_text().splitlines())
    return [key for number, key in charges if number == str(order)]


def test_a_corrected_retry_ships_the_order_and_does_not_charge_again(shop):
    failed = shop.http.run("/charge", {"order": 1, "address": "nowhere"})
    retry = failed["execution"]["url"] + "/retry"
    misspelt = shop.http.post(retry, json={"adress": "Lyon"})
    assert misspelt.status_code == 422 and "'address'" in misspelt.text
    assert shop.http.post(retry + "?frsh=true").status_code == 422
    assert shop.http.post(retry, json=["Lyon"]).status_code == 422

    copy = shop.http.run(retry, {"address": "Lyon"})
    assert keys_charged(shop, 1) == [copy["result"]] == [failed["execution"]["id"]]
    assert shop.http.current(failed)["execution"]["retriedAs"] == copy["@id"]
    assert shop.http.submit(retry, {"address": "Lyon"})["@id"] == copy["@id"]
    assert shop.http.post(retry, json={"address": "Nice"}).status_code == 409


def test_the_client_starts_over_with_a_new_key_only_when_asked_to(shop):
    with closing(Client(str(shop.http.base_url))) as client:
        first = client.submit("ChargeAction", order=2, address="nowhere")
        with pytest.raises(ActionFailed):
            first.result()
        key = first.retry({"address": "Lyon"}, fresh=True).result()
        assert keys_charged(shop, 2) == [first.id, key] and key != first.id
        with pytest.raises(ServiceError, match="already retried"):
            first.retry()


def test_the_command_retries_with_corrections(shop):
    failed = shop.http.run("/charge", {"order": 3, "address": "nowhere"})
    command = [sys.executable, "-m", "actiond.cli", "retry", failed["execution"]["id"], "--wait"]
    command += ["--url", str(shop.http.base_url), "--fresh", "--changes", '{"address": "Lyon"}']
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert keys_charged(shop, 3)[1] in done.stdout


def test_a_process_that_loaded_a_renamed_parameter_does_not_drop_the_value(serve, tmp_path):
    code = "from actiond import action\n@action()\ndef refund({0}: int = -1) -> int: return {0}\n"
    (tmp_path / "tasks.py").write_text(code.format("amount"))
    http = serve("tasks.py", "--workers", 1, "--max-actions", 1).http
    wait_until(lambda: http.get("/queues").json()[0]["readyWorkers"])
    (tmp_path / "tasks.py").write_text(code.format("amount_cents"))
    assert http.run("/refund", {"amount": 5})["result"] == 5
    error = http.run("/refund", {"amount": 5})["error"]
    assert error["name"] == "InvalidInput" and "'amount_cents'" in error["description"]
