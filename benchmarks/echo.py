"""The benchmark's job: a validated 300-byte body, echoed."""

from actiond import action


@action(target="POST /echo")
def echo(number: int, text: str) -> dict[str, int | str]:
    return {"number": number, "text": text}
