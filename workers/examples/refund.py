"""A workflow that asks a manager, pays, has a credit note made, and sends a survey a week later.

actiond serve workers/examples/refund.py
curl localhost:8000/orders/7/refunds --json '{"amount": "900.00"}'

Then open the link in outbox.txt, which stands in for the mail server and the payment provider.
"""

from datetime import timedelta
from decimal import Decimal
from pathlib import Path

from pydantic import BaseModel

from actiond import Abort, Context, action


class Decision(BaseModel):
    approved: bool
    note: str = ""


@action(target="POST /orders/{order}/refunds", retries=3)
def refund(ctx: Context, order: int, amount: Decimal) -> str:
    """Refund an order. A large amount needs approval."""

    def pay() -> str:
        # With the same key on every run of this step, a provider pays only once.
        _send(f"pay {amount} for order {order}, with the key {ctx.idempotency_key}")
        return f"receipt-{ctx.idempotency_key[:8]}"

    if amount > 500:
        decision = ctx.ask("approval", Decision, f"Refund {amount}?", notify=email_the_manager)
        if not decision.approved:
            raise Abort(decision.note or "the refund was not approved")
    receipt = ctx.step("pay", pay)
    ctx.call("credit-note", make_credit_note, order=order, amount=amount)
    ctx.wait("cool-off", timedelta(days=7))
    ctx.step("survey", _send, f"to the customer of order {order}: how did we do?")
    return receipt


@action()
def make_credit_note(ctx: Context, order: int, amount: Decimal) -> Path:
    """Write an order's credit note."""
    note = ctx.scratch / f"credit-note-{order}.txt"
    note.write_text(f"Credit note for order {order}: {amount}\n")
    return note


def email_the_manager(link: str) -> None:
    _send(f"to the manager: please decide at {link}")


def _send(message: str) -> None:
    with Path("outbox.txt").open("a") as outbox:
        print(message, file=outbox)
