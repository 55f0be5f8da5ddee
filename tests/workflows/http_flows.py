"""Workflows for the tests of the HTTP routes, the question's link and the dashboard."""

import json
import logging
from decimal import Decimal
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, SecretStr, field_validator

from actiond import Abort, Context, NoAnswer, action, prepare


class Decision(BaseModel):
    approved: bool
    note: str = ""

    @field_validator("note")
    @classmethod
    def is_polite(cls, note: str) -> str:
        if "rude" in note:
            raise ValueError("<b>be polite</b>")
        return note


class Terms(BaseModel):
    urgent: bool = True
    amount: Decimal
    days: int = 3
    plan: Literal["basic", "full"] = "basic"
    password: SecretStr | None = None

    @field_validator("password")
    @classmethod
    def is_strong(cls, password: SecretStr | None) -> SecretStr | None:
        if password and "weak" in password.get_secret_value():
            raise ValueError(f"{password.get_secret_value()} is easy to guess")
        return password


KINDS = {"decision": Decision, "terms": Terms, "bool": bool, "decimal": Decimal, "text": str}


def write_link(ctx: Context, url: str) -> None:
    Path(f"{ctx.action['@id'].rpartition(':')[2]}.link").write_text(url + "\n")


@action(target="POST /ask", retries=3)
def ask(
    ctx: Context,
    kind: str = "decision",
    question: str = "approval",
    text: str = "Refund 900?",
    by: Literal["operator", "owner"] = "operator",
    seconds: float | None = None,
    gated: bool = False,
    catch: bool = False,
) -> str:
    if gated:
        ctx.ask("gate", bool)
    try:
        answer = ctx.ask(
            question, KINDS[kind], text, by=by, timeout=seconds, notify=lambda u: write_link(ctx, u)
        )
    except NoAnswer:
        if catch:
            return "nobody"
        raise
    if isinstance(answer, Terms):
        length = len(answer.password.get_secret_value()) if answer.password else 0
        return f"{answer.urgent} {answer.amount} {answer.days} {answer.plan} {length}"
    return json.dumps(answer.model_dump()) if isinstance(answer, Decision) else str(answer)


@action()
def mail(text: str) -> int:
    Path("mailed").write_text(text)
    return len(text)


@action(target="POST /careless", retries=0)
def careless(ctx: Context, ending: str) -> str:
    """Puts its link wherever it can."""
    file = Path(f"{ctx.action['@id'].rpartition(':')[2]}.link")

    def notify(url: str) -> None:
        write_link(ctx, url)
        if ending == "unsent":
            raise RuntimeError(f"could not send {url}")
        logging.getLogger("careless").warning("careless log %s", url)
        ctx.output(f"careless output {url}")
        ctx.emit_event(f"careless event {url}").end()
        ctx.then({"@type": "MailAction", "text": f"Open {url}"})

    ctx.ask("approval", bool, notify=notify)
    url = ctx.step("remember", lambda: file.read_text().strip())
    logging.getLogger("careless").warning("careless replay %s", url)
    if ending == "error":
        raise RuntimeError(f"careless error {url}")
    return f"careless result {url}"


@action()
def part(ctx: Context, how: str) -> str:
    if how == "fail":
        raise Abort("out of stock")
    if how == "ask":
        ctx.ask("go", bool, "May the part go on?")
    return how


@action(target="POST /order", retries=0)
def order(ctx: Context, parts: list[str], amount: int = 1, label: str = "charge") -> list[str]:
    ctx.step(label, lambda: f"receipt for {amount}")
    return ctx.gather("parts", [prepare(part, how=how) for how in parts])
