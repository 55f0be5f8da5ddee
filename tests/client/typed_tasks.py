"""Handlers for the tests of prepared actions and of answers."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, FilePath, SecretStr

from actiond import Abort, Context, File, Worker, action


class Invoice(BaseModel):
    total: Decimal
    due: date


class Bundle(BaseModel):
    cover: FilePath
    pages: list[Path]


class Decision(BaseModel):
    approved: bool
    note: str = "none"
    amounts: list[int] = []


@action(target="POST /orders/{order}/invoices")
def invoice(ctx: Context, order: int, price: Decimal = Decimal("1.10")) -> Invoice:
    if order < 0:
        raise Abort("there is no such order")
    return Invoice(total=order * price, due=date(2030, 1, 2))


@action
def aliased(sender: Annotated[str, Field(alias="from")], ctx: Context, times: int = 1) -> str:
    return sender * times


@action
def reverse(password: SecretStr) -> str:
    return password.get_secret_value()[::-1]


@action
def total(numbers: Iterable[int]) -> int:
    return sum(numbers)


@action
def describe(object: File, others: list[File] | None = None) -> list[tuple[str, str, str]]:
    files = [object, *(others or ())]
    return [(each.name, each.encoding_format, each.path.read_text()) for each in files]


@action
def bundle(ctx: Context, pages: int) -> Bundle:
    paths = [ctx.scratch / f"{number}.txt" for number in range(pages + 1)]
    for path in paths:
        path.write_text(path.stem)
    return Bundle(cover=paths[0], pages=paths[1:])


@action
def echo_file(object: File) -> File:
    return object


@action
def asking(ctx: Context, kind: str, name: str = "ok") -> str:
    types = {
        "decision": Decision,
        "bool": bool,
        "int": int | None,
        "text": str,
        "choice": Literal[1, 2],
        "file": File,
    }
    answer = ctx.ask(name, types[kind], "Go on?")
    return answer.path.read_text() if kind == "file" else repr(answer)


class Till(Worker):
    @action
    def double(self, ctx: Context, amount: Decimal) -> Decimal:
        return amount * 2
