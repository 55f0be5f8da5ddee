from pathlib import Path

import pytest

from actiond import ActionFailed, Client
from actiond.testing import run
from workers.examples.refund import make_credit_note, refund


@pytest.mark.parametrize(
    ("amount", "sent"),
    [(900, ["to the m", "pay 900 ", "to the c"]), (100, ["pay 100 ", "to the c"])],
)
def test_each_message_is_sent_once_despite_crashes(tmp_path, monkeypatch, amount, sent):
    monkeypatch.chdir(tmp_path)
    done = run(
        refund,
        {"order": 7, "amount": amount},
        others=[make_credit_note],
        answers={"approval": {"approved": True}},
        crash_after_each_step=True,
    )
    assert done.action["result"].startswith("receipt-")
    assert [line[:8] for line in Path("outbox.txt").read_text().splitlines()] == sent


def test_a_served_refund_is_paid_only_if_it_is_approved(serve, tmp_path):
    service = serve(refund.__code__.co_filename, "--workers", 1)

    def waits_for(handle, reason):
        return any(
            data.get("execution", {}).get("waitingFor") == reason for _, data in handle.events()
        )

    with Client(f"127.0.0.1:{service.port}") as client:
        approved, refused = (
            client.get(service.http.submit(f"/orders/{order}/refunds", {"amount": "900.00"})["@id"])
            for order in (7, 8)
        )
        assert waits_for(approved, "answer") and waits_for(refused, "answer")
        approved.answer("approval", {"approved": True})
        refused.answer("approval", {"approved": False, "note": "too late"})
        with pytest.raises(ActionFailed, match="too late"):
            refused.result(30)
        assert waits_for(approved, "time")
        assert approved.steps()[-1]["name"] == "cool-off"
    [payment] = [
        line
        for line in (tmp_path / "outbox.txt").read_text().splitlines()
        if line.startswith("pay")
    ]
    assert payment.startswith("pay 900.00 for order 7")
