"""The action types that the gateway's tests submit."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from actiond import Context, File, Worker, action


@action("EchoAction", target="POST /echo")
def echo(text: str = "") -> dict[str, str]:
    """Answers with its text."""
    return {"text": text}


@action("CountAction", target="POST /counts/{name}")
def count(name: str, ctx: Context, steps: Annotated[int, Field(ge=0)] = 3) -> dict[str, int]:
    with ctx.emit_event(f"counting for {name}") as event:
        for step in range(steps):
            event.emit_event(f"step {step}").end()
    return {"counted": steps}


@action("GateAction", target="POST /gates", concurrency=8)
def gate(opens: str, ctx: Context, chatter: int = 0) -> None:
    """Runs until the file `opens` exists, then makes `chatter` events of 20 kB."""
    while not Path(opens).exists():
        ctx.sleep(0.02)
    for number in range(chatter):
        ctx.emit_event(f"{number} {'x' * 20_000}")
        if number % 10 == 0:
            ctx.sleep(0.01)  # so that they do not all reach the gateway as one batch


@action("MeasureAction", target="POST /measures")
def measure(object: File, copies: int = 1) -> dict[str, str | int]:
    return {"name": object.name, "bytes": object.path.stat().st_size * copies}


class Part(BaseModel):
    id: int
    kind: Literal["nut", "bolt"] = "nut"
    parts: list["Part"] = []


@action("AssembleAction", target="PUT /assemblies/{id}{?rush}")
def assemble(id: int, part: Part, rush: bool = False, note: str | None = None) -> Part:
    return part


class Register(Worker):
    template = {
        "@type": "RegisterAction",
        "object": {"name-input": "required"},
        "target": [
            {
                "urlTemplate": "https://example.com/register",
                "encodingType": "application/x-www-form-urlencoded",
            },
            "android-app://com.example/register",
        ],
    }

    def handle_action(self, action, ctx):
        return None
