from datetime import date, datetime
from decimal import Decimal

from pydantic import BaseModel, Field, SecretStr

from actiond import Context, Worker, action


@action(target="POST /refunds{?order}")
def refund(order: int, amount: int | None = None, dry_run: bool = False):
    return amount


@action
def book(
    price: Decimal | None = None,
    prices: list[Decimal] | None = None,
    weight: float = 0,
    at: datetime | None = None,
    day: date | None = None,
    tags: list[str] | None = None,
):
    given = {"price": price, "prices": prices, "weight": weight, "at": at, "tags": tags}
    return {name: value for name, value in given.items() if value}


class Login(BaseModel):
    password: SecretStr = Field(validation_alias="pw")


@action
def sign_in(login: Login):
    return len(login.password.get_secret_value())


@action
def queue_children(ctx: Context):
    return [
        ctx.then({"@type": "RefundAction", "order": 1, "ammount": 5}),
        ctx.then({"@type": "SignInAction", "login": Login(pw="abc")}),
    ]


class Review(Worker):
    template = {
        "@type": "ReviewAction",
        "rating-input": "",
        "target": {"urlTemplate": "/reviews", "encodingType": "application/x-www-form-urlencoded"},
    }

    def handle_action(self, action, ctx):
        pass
