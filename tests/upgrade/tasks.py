"""The handlers of the stored data folders. They run unchanged on every release since 0.2.0."""

from pathlib import Path

from pydantic import SecretStr

from actiond import Abort, Context, Defer, File, action


@action()
def shout(object: File, ctx: Context) -> Path:
    with ctx.emit_event("shouting") as event:
        event.progress(50)
        ctx.output("é")
    (loud := ctx.scratch / "loud.txt").write_text(object.path.read_text().upper())
    return loud


@action()
def refund(order: int, amount: int | None = None) -> dict[str, int | None]:
    if order < 1:
        raise Abort("there is no such order")
    return {"order": order, "amount": amount}


@action()
def export(ctx: Context) -> dict[str, int | str]:
    """Saves a checkpoint that names a file, and then runs until it is interrupted."""
    if ctx.state is None:
        (part := ctx.scratch / "part.txt").write_text("three pages")
        ctx.checkpoint({"page": 3, "part": part})
        ctx.progress(30, "saved")
        ctx.sleep(3600)
    return {"page": ctx.state["page"], "part": ctx.fetch(ctx.state["part"]).path.read_text()}


@action()
def remind(ctx: Context) -> str:
    if ctx.state is None:
        raise Defer(100 * 365 * 86400, state="reminded once")
    return str(ctx.state)


@action()
def settle(orders: list[int], ctx: Context) -> list[int]:
    if ctx.state is None:
        ids = [ctx.then({"@type": "RefundAction", "order": order}) for order in orders]
        raise Defer(after=ids, state="refunding")
    return [child["result"]["order"] for child in ctx.after]


@action()
def pay(card: SecretStr) -> str:
    return card.get_secret_value()[::-1]
