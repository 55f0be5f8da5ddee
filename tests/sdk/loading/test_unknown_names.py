import dataclasses
import json
from typing import Annotated, Literal, NotRequired

import pytest
from pydantic import AliasChoices, AliasPath, BaseModel, Field, SecretStr
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypedDict

from actiond import Context, File, MediaObject, Worker, action
from actiond.model.action.given import dropped_inputs_error
from actiond.model.errors import SetupError
from actiond.model.templates.action_type import ActionType
from actiond.model.templates.definition import Definition
from actiond.sdk.loading.handlers import class_handlers, function_handler
from actiond.testing import run
from tests.model.admitting import content, faults, job, submit


@action
def refund(order: int, amount: int | None = None, dry_run: bool = False, urls: list[str] = ()):
    return amount


class Line(BaseModel):
    sku: str
    quantity: int = 1
    trace: SkipJsonSchema[str] = ""


@dataclasses.dataclass
class Address:
    street: str = ""


class Wrapping(TypedDict):
    colour: NotRequired[str]


class Webhook(BaseModel, extra="ignore"):
    event: str


class Card(BaseModel):
    kind: Literal["card"]
    number: str = ""


class Cash(BaseModel):
    kind: Literal["cash"]


@action
def ship(
    lines: list[Line] = (),
    to: Address | None = None,
    wrappings: dict[str, Wrapping] | None = None,
    hook: Webhook | None = None,
    payment: Annotated[Card | Cash, Field(discriminator="kind")] | None = None,
    label: File | None = None,
    photo: MediaObject | None = None,
):
    pass


def type_of(function):
    return function_handler(function).action_type


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("ammount", "did you mean 'amount'?"),
        ("dryRun", "did you mean 'dry_run'?"),
        ("Dispatch", "did you mean 'dispatch'?"),
        ("delay", "it goes under `dispatch`"),
        ("not_before", '{"notBefore": ...}'),
        ("@Id", "did you mean '@id'?"),
        ("url", "did you mean 'urls'?"),
        ("schema:ammount", "did you mean 'amount'?"),
        ("zzz", "use one of: amount, dry_run, order, urls"),
    ],
)
def test_a_property_that_a_function_does_not_take_is_refused_with_advice(name, advice):
    (detail,) = faults(run, refund, {"order": 1, name: 5}).values()
    assert advice in detail


def test_keywords_schema_org_properties_and_prefixed_names_come_back_as_sent():
    sent = {"order": 1, "@index": "a", "name": "n", "instrument": {"x": 1}, "shop:till": 4}
    sent |= {"url": "/a", "urls": []}
    done = run(refund, sent | {"schema:price": 3})
    assert done.action.items() >= (sent | {"price": 3}).items()


def test_the_published_template_can_be_filled_in_and_sent_back():
    assert run(refund, type_of(refund).template | {"order": 1, "amount": 2}).action["result"] == 2


def test_extra_keep_takes_any_property_at_any_depth():
    @action(extra="keep")
    def log(line: Line, ctx: Context):
        return [ctx.action["Dispatch"], ctx.action["line"]["qty"]]

    assert run(log, {"line": {"sku": "a", "qty": 2}, "Dispatch": 1}).action["result"] == [1, 2]
    with pytest.raises(SetupError, match="extra must be 'refuse' or 'keep'"):
        function_handler(action(extra="allow")(lambda: None))


@pytest.mark.parametrize(
    ("sent", "place", "meant"),
    [
        ({"lines": [{"sku": "a", "quantty": 2}]}, "/lines/0/quantty", "quantity"),
        ({"to": {"stret": "a"}}, "/to/stret", "street"),
        ({"wrappings": {"a": {"color": "red"}}}, "/wrappings/a/color", "colour"),
        ({"payment": {"kind": "card", "numbr": "1"}}, "/payment/numbr", "number"),
    ],
)
def test_a_misspelt_field_is_refused_at_any_depth(sent, place, meant):
    assert faults(run, ship, sent) == {place: f"is not a known property; did you mean {meant!r}?"}


def test_open_models_files_and_json_ld_names_take_more_fields():
    media = {"@type": "ImageObject", "contentUrl": "data:,a", "width": 1}
    sent = {
        "lines": [{"@type": "OrderItem", "shop:bin": 3, "sku": "a", "trace": "t"}],
        "hook": {"event": "paid", "livemode": True},
        "label": media,
        "photo": media,
    }
    assert content(submit(type_of(ship), sent)) == sent


def test_a_definition_from_before_the_check_stays_open():
    schema = {"type": "object", "properties": {"amount": {"type": "integer"}}}
    stored = ActionType(Definition("PayAction", '{"@type":"PayAction"}', json.dumps(schema)))
    assert content(submit(stored, {"note": 1})) == {"note": 1}


REVIEW = {"amount-input": "", "data-input": "", "line1-input": "", "result": {"body-input": ""}}


@pytest.mark.parametrize(
    ("sent", "place"),
    [
        ({"ammount": 1}, "/ammount"),
        ({"Amount": 1}, "/Amount"),
        ({"dispach": {}}, "/dispach"),
        ({"result": {"bdoy": "a"}}, "/result/bdoy"),
    ],
)
def test_a_template_refuses_a_near_miss_of_an_absent_property(sent, place):
    assert "did you mean" in faults(submit, job(REVIEW), sent)[place]


def test_a_template_takes_every_other_property():
    sent = {"amount": 1, "amounts": 2, "date": 3, "line2": 4, "dispatcher": 5, "delay": 6}
    assert content(submit(job(REVIEW), sent)) == sent


class Login(BaseModel, populate_by_name=True):
    user_name: str = Field(alias="userName")
    password: SecretStr = Field(validation_alias=AliasChoices("pw", "pass"))
    city: str = Field("", validation_alias=AliasPath("address", "city"))


@action(key="{login.userName}/{cents}", limit_per_key=1)
def charge(
    login: Login, cents: Annotated[int, Field(validation_alias=AliasChoices("cents", "amount"))] = 1
):
    return [login.user_name, login.password.get_secret_value()[::-1], login.city, cents]


def test_every_name_that_pydantic_takes_is_taken_masked_and_keyed():
    login = {"user_name": "ada", "pass": "secret", "address": {"city": "Rome"}}
    sent = {"login": login, "amount": 5}
    assert run(charge, sent).action["result"] == ["ada", "terces", "Rome", 5]
    submission = submit(type_of(charge), sent)
    assert "secret" not in submission.body
    assert submission.key == "ada/5"
    assert ("cents",) in submission.given
    schema = type_of(charge).definition.input_schema
    assert dropped_inputs_error((("amount",), *submission.given), schema) is None


def test_a_field_needs_exactly_one_of_its_names():
    sent = {"login": {"pw": "first", "pass": "second"}, "cents": 1, "amount": 2}
    assert faults(run, charge, sent) == {
        "/amount": "is another name for 'cents'; send only one",
        "/login/userName": "is required",
        "/login": 'must not have "pw" and "pass" together',
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"key": "{custmer}"}, "did you mean 'customer'"),
        ({"key": "{custmer}", "extra": "keep"}, "did you mean 'customer'"),
        ({"key": "{tenant}"}, "names 'tenant', which is not an input"),
        ({"key": "{line.skus}"}, "did you mean 'sku'"),
        ({"key": "{dispatch.key}"}, "cannot read `dispatch`"),
        ({"target": "POST /bills/{custmer}"}, "did you mean 'customer'"),
    ],
)
def test_a_key_or_target_that_names_no_input_stops_start_up(options, message):
    def bill(line: Line, customer: str = ""):
        pass

    with pytest.raises(SetupError, match=message):
        function_handler(action(**options)(bill))
    function_handler(action(key="{agent}{customer.@id}{line.sku}{object.name}")(bill))


def worker_with(**attributes):
    template = {"@type": "BillAction", "customer-input": "required"}
    members = {"template": template, "handle_action": lambda *_: None}
    return class_handlers(type("Bill", (Worker,), members | attributes))


@pytest.mark.parametrize(
    ("attributes", "meant"),
    [
        ({"time_out": 5}, "timeout"),
        ({"timeOut": "5s"}, "timeout"),
        ({"retry": 3}, "retries"),
        ({"concurency": 3}, "concurrency"),
        ({"key": "{custmer}"}, "customer"),
    ],
)
def test_a_misspelt_class_attribute_stops_start_up(attributes, meant):
    with pytest.raises(SetupError, match=f"Bill: .*did you mean '{meant}'"):
        worker_with(**attributes)


def test_a_class_keeps_its_own_attributes():
    own = {"TIMEOUT": 3, "_time_out": 3, "rates": {"EUR": 1}, "keys": ["a"], "date": "x"}
    (handler,) = worker_with(**own, retry=lambda self: 1, http_timeout=4, key="{tenant}")
    assert handler.definition.policy.timeout is None
