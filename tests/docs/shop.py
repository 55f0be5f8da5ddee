"""What the manual's workflows import. `done` records each side effect."""

from decimal import Decimal

from actiond import Abort

done: list[str] = []


def email_the_manager(link: str) -> None:
    done.append("email")


def pay_back(order: int, amount: Decimal) -> str:
    done.append("pay")
    return f"receipt-{order}"


def send_survey(order: int) -> None:
    done.append("survey")


def charge(order: int, key: str) -> str:
    done.append("charge")
    return f"payment-{order}"


def ship(order: int) -> None:
    raise Abort("out of stock")


def give_back(payment: str) -> None:
    done.append(f"give back {payment}")
