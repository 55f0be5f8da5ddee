"""Draws an action as it runs: its steps as nested bars on stderr, and its output on stdout."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from actiond.cli.client.tables import question_line, status_of
from actiond.cli.client.terminal import escape_controls, one_line
from actiond.client.following import Event
from actiond.model.action.lifecycle import ACTIVE, POTENTIAL
from actiond.model.json.codec import Document, dumps

_MAX_INDENT = 8


@dataclass
class _Step:
    event: Document
    depth: int
    children: list["_Step"] = field(default_factory=list)


def watch(action: Document, events: Iterable[Event], *, with_output: bool) -> str:
    """Draw the events as they arrive. Return the text that the last attempt streamed."""
    console = Console(stderr=True)
    view = _View(action, console, with_output)
    with ExitStack() as drawing:
        if console.is_interactive:
            live = Live(console=console, get_renderable=view.render, redirect_stdout=False)
            drawing.enter_context(live)
        drawing.callback(view.end_line)
        for event in events:
            view.take(event)
    return "".join(view.streamed)


class _View:
    def __init__(self, action: Document, console: Console, with_output: bool) -> None:
        self._action = action
        self._console = console
        self._with_output = with_output
        self._shares_screen = console.is_interactive and sys.stdout.isatty()
        self._steps: dict[str, _Step] = {}
        self._top: list[_Step] = []
        self._asked: set[str] = set()
        self._line = ""  # output since the last line break
        self.streamed: list[str] = []

    def take(self, event: Event) -> None:
        if event.kind == "status":
            self._on_status(event.data)
        elif event.kind == "progress":
            self._on_progress(event.data)
        elif event.kind == "output" and self._with_output:
            self.streamed += (each for each in event.data["chunks"] if isinstance(each, str))
            for chunk in event.data["chunks"]:
                self._write(
                    escape_controls(chunk) if isinstance(chunk, str) else f"{dumps(chunk)}\n"
                )
        elif event.kind == "reset":
            self._steps, self._top = {}, []

    def _on_status(self, action: Document) -> None:
        before, self._action = self._action["actionStatus"], action
        if action["actionStatus"] != ACTIVE:
            self.end_line()
        elif before == POTENTIAL:  # A new attempt starts with no steps.
            self._steps, self._top, self.streamed = {}, [], []
        if action["actionStatus"] == POTENTIAL and (error := action.get("error")):
            attempt = action["execution"]["attempt"]
            self._say(f"attempt {attempt}: {error.get('name')}: {error.get('description')}")
        if refusal := action["execution"].get("cancelRefused"):
            self._say(f"the cancel was refused: {refusal}")
        if not self._console.is_interactive:
            self._say(f"{action['execution']['queue']} {status_of(action)}")
        lines = [question_line(each) for each in action["execution"].get("questions", ())]
        for line in lines:
            if line not in self._asked:
                self._say(f"asks {line}")
        self._asked = set(lines)

    def _on_progress(self, event: Document) -> None:
        if known := self._steps.get(event["@id"]):
            known.event = event
            return
        parent = self._steps.get(event.get("superEvent", ""))
        step = self._steps[event["@id"]] = _Step(event, parent.depth + 1 if parent else 1)
        (parent.children if parent else self._top).append(step)
        if not self._console.is_interactive:
            self._say(_label(step))

    def _say(self, line: str) -> None:
        self._console.print(Text(one_line(line)), soft_wrap=True)

    def _write(self, text: str) -> None:
        lines, newline, self._line = (self._line + text).rpartition("\n")
        if not self._shares_screen:
            print(text, end="", flush=True)
            self._line = self._line[-1:]
        elif newline:  # Whole lines scroll away above the bars.
            self._console.print(Text(lines), soft_wrap=True)

    def end_line(self) -> None:
        if self._line:
            self._write("\n")

    def render(self) -> RenderableType:
        table = Table.grid(padding=(0, 1))
        table.add_column(no_wrap=True, overflow="ellipsis", max_width=self._console.width // 2)
        table.add_row(
            Text(one_line(self._action["execution"]["queue"]), "bold"), status_of(self._action)
        )
        steps = list(_in_order(self._top))
        room = max(self._console.height // 2, 3)
        # If the steps do not all fit, running steps are kept first, and then the latest.
        places = sorted(range(len(steps)), key=lambda at: "endDate" not in steps[at].event)
        for step in (steps[at] for at in sorted(places[-room:])):
            table.add_row(Text(_label(step)), *self._bar(step.event))
        if not (self._shares_screen and self._line):
            return table
        return Group(Text(self._line[-self._console.width * (room // 2) :]), table)

    def _bar(self, event: Document) -> tuple[RenderableType, Text]:
        percent, ended = event.get("progress", {}).get("value"), "endDate" in event
        width = self._console.width // 3
        if percent is None and not ended:
            return ProgressBar(total=None, width=width), Text()
        bar = ProgressBar(completed=100 if percent is None else percent, width=width)
        return bar, Text("ended" if percent is None else f"{percent:3.0f}%")


def _label(step: _Step) -> str:
    return "  " * min(step.depth, _MAX_INDENT) + one_line(step.event.get("description", ""))


def _in_order(top: list[_Step]) -> Iterator[_Step]:
    pending = top[::-1]
    while pending:
        yield (step := pending.pop())
        pending += step.children[::-1]
