"""Typed actions for the generated clients to call."""

from typing import Literal

from pydantic import BaseModel

from actiond import Context, File, action


class Line(BaseModel):
    item: str
    quantity: int = 1


class Quote(BaseModel):
    customer: str
    items: int
    largest: Line


class WordCount(BaseModel):
    name: str
    words: int


@action(target="POST /customers/{customer}/quotes")
def quote(
    customer: str, lines: list[Line], ctx: Context, unit: Literal["piece", "dozen"] = "piece"
) -> Quote:
    ctx.progress(50, "adding up")
    ctx.output("half way")
    items = sum(line.quantity for line in lines) * (12 if unit == "dozen" else 1)
    return Quote(customer=customer, items=items, largest=max(lines, key=lambda line: line.quantity))


@action
def count_words(object: File, shortest: int = 1) -> WordCount:
    words = object.path.read_text("utf-8").split()
    return WordCount(name=object.name, words=sum(len(word) >= shortest for word in words))
