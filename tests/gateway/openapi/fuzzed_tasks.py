"""Typed actions that end at once and touch nothing, whatever their input."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from actiond import File, action


class Part(BaseModel):
    id: int
    kind: Literal["nut", "bolt"] = "nut"


@action(target="PUT /orders/{day}{?rush}")
def order(day: date, parts: list[Part], rush: bool = False, note: str | None = None) -> list[Part]:
    return parts


@action(target="GET /search{?q,limit}")
def search(q: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[str]:
    return [q] * limit


@action
def measure(object: File, scale: float = 1) -> int:
    return object.path.stat().st_size
