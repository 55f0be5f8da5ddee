import hashlib
import logging
from pathlib import Path

from pydantic import BaseModel, SecretBytes, SecretStr

from actiond import Context, Defer, action


class Card(BaseModel):
    holder: str
    number: SecretStr


@action()
def charge(ctx: Context, order: int, address: str) -> str:
    """Charge once for each idempotency key, as a payment API does, and then ship."""
    if ctx.state is None:
        with Path("charges.txt").open("a") as charges:
            print(order, ctx.idempotency_key, file=charges)
        ctx.checkpoint("charged")
    if address == "nowhere":
        raise ValueError("no such address")
    return ctx.idempotency_key


@action()
def pay(
    ctx: Context,
    token: SecretStr,
    cards: list[Card] = [],  # noqa: B006
    pin: SecretBytes = SecretBytes(b"the default pin"),  # noqa: B008
    fail: bool = False,
) -> str:
    logging.getLogger("shop").info("calling %s for %s", token.get_secret_value(), ctx.action)
    if fail:
        raise ConnectionError(f"cannot reach https://bank.test/?key={token.get_secret_value()}")
    return fingerprint(token, *(card.number for card in cards), pin)


@action()
def pay_later(ctx: Context, token: SecretStr, kind: str = "PayAction", extra: bool = False) -> str:
    if ctx.state is None:
        child = {"@type": kind, "token": token} | ({"tokn": token} if extra else {})
        raise Defer(after=[ctx.then(child)], state="paying")
    return ctx.after[0].get("result", "refused")


def fingerprint(*secrets):
    return hashlib.sha256(repr([each.get_secret_value() for each in secrets]).encode()).hexdigest()
