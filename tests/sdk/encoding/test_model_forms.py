"""Models are sent in their input form, and returned as their annotation declares."""

import dataclasses
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, TypeVar

import pydantic
import pytest
from pydantic import AliasPath, Base64Bytes, BaseModel, Field, Json, SecretBytes, SecretStr
from typing_extensions import TypedDict

from actiond import Context, action
from actiond.client.documents import document_for
from actiond.sdk.encoding.input_encoder import InputEncoder
from actiond.testing import Invalid, run

T = TypeVar("T")


@pydantic.dataclasses.dataclass
class Key:
    value: SecretBytes = Field(validation_alias="keyValue")


class Account(BaseModel):
    user: str = Field(validation_alias="userName", serialization_alias="login")
    password: SecretStr
    keys: dict[str, list[Key]]
    note: str = Field("", exclude=True)
    city: str = Field(validation_alias=AliasPath("places", 0))
    photo: Base64Bytes
    scores: Json[list[int]]

    @pydantic.computed_field
    def shout(self) -> str:
        return self.user.upper()


SENT = {
    "userName": "ada",
    "password": "hunter2",
    "keys": {"a": [{"keyValue": "k3y"}]},
    "note": "kept",
    "places": ["Rome"],
    "photo": "aGk=",
    "scores": "[1]",
}
ACCOUNT = Account.model_validate(SENT)


def test_a_client_writes_a_model_in_its_input_form():
    document = document_for("A", {"account": ACCOUNT, "token": SecretStr("t0ken")})
    assert document == {"@type": "A", "account": SENT, "token": "t0ken"}


def test_the_encoder_lists_the_secrets_that_it_revealed():
    encoder = InputEncoder(files=None)
    assert json.loads(encoder.encode([ACCOUNT])) == [SENT]
    assert encoder.secrets == ["hunter2", "k3y"]


def test_a_handler_gets_the_model_that_was_sent():
    @action
    def check(account: Account) -> bool:
        return account == ACCOUNT

    assert run(check, {"account": ACCOUNT}).action["result"] is True


@dataclasses.dataclass
class Parcel:
    grams: Annotated[int, Field(validation_alias="weight")]
    label: str = dataclasses.field(init=False, default="")


def test_a_standard_dataclass_is_sent_as_it_is_read():
    @action
    def weigh(parcel: Parcel) -> int:
        return parcel.grams

    assert run(weigh, {"parcel": Parcel(5)}).action["result"] == 5
    with pytest.raises(Invalid, match="/parcel/label: is not a known property"):
        run(weigh, {"parcel": {"weight": 5, "label": "ignored"}})


class Public(BaseModel):
    name: str


class Private(Public):
    hash: str = "x"


class Unrelated(BaseModel):
    name: str
    hash: str = "x"


@dataclasses.dataclass
class Row:
    name: str


@dataclasses.dataclass
class FullRow(Row):
    hash: str = "x"


@dataclasses.dataclass
class Page(Generic[T]):
    item: T


class Summary(TypedDict):
    name: str


class Cat(TypedDict):
    kind: Literal["cat"]
    hash: str


class Dog(TypedDict):
    kind: Literal["dog"]


class Open(BaseModel, extra="allow"):
    name: str


ADA, MORE, PRIVATE = {"name": "ada"}, {"name": "ada", "hash": "x"}, Private(name="ada")


@pytest.mark.parametrize(
    ("annotation", "returned", "shown"),
    [
        (Public, PRIVATE, ADA),
        (Public, Unrelated(name="ada"), ADA),
        (Public, MORE, ADA),
        (Summary, MORE, ADA),
        (Row, FullRow("ada"), ADA),
        (Public | None, PRIVATE, ADA),
        (list[Public | int], [PRIVATE, 1], [ADA, 1]),
        (list[Public] | Public, [PRIVATE], [ADA]),
        (pydantic.RootModel[list[Public]], [MORE], [ADA]),
        (Iterable[Public], iter([PRIVATE]), [ADA]),
        (tuple[Public, Private], (PRIVATE, PRIVATE), [ADA, MORE]),
        (dict[str, list[Row]], {"a": [FullRow("ada")]}, {"a": [ADA]}),
        (Page[Public], Page(PRIVATE), {"item": ADA}),
        (Cat | Dog, {"kind": "dog", "hash": "x"}, {"kind": "dog"}),
        (Public | Private, PRIVATE, MORE),
        (Public | dict[str, Any], MORE, MORE),
        (Open, MORE, MORE),
        (Any, PRIVATE, MORE),
    ],
)
def test_a_result_shows_only_what_its_annotation_declares(annotation, returned, shown):
    @action
    def look_up() -> annotation:
        return returned

    assert run(look_up).action["result"] == shown


class Report(BaseModel):
    file: Path


class FullReport(Report):
    draft: Path


def test_a_declared_file_of_a_subclass_is_still_stored():
    @action
    def report(ctx: Context) -> Report:
        (path := ctx.scratch / "a.txt").write_text("a")
        return FullReport(file=path, draft=path)

    result = run(report).action["result"]
    assert list(result) == ["file"]
    assert result["file"]["name"] == "a.txt"
