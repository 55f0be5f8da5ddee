"""The commands that start an action, or follow one to its end."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from actiond.cli import inputs
from actiond.cli.groups import option, with_groups
from actiond.cli.remote import PANEL, ActionId, Json, Remote
from actiond.cli.terminal import note
from actiond.client.errors import ClientError, ServiceError
from actiond.model.jsontext import Document, dumps
from actiond.model.lifecycle import CANCELED, FAILED

if TYPE_CHECKING:
    from actiond.client.blocking import Client, Handle

commands = typer.Typer()

Watch = Annotated[
    bool, typer.Option("--watch", help="Wait, with progress bars and output.", show_envvar=False)
]
Wait = Annotated[
    bool, typer.Option("--wait", help="Wait, and print only the result.", show_envvar=False)
]
Output = Annotated[
    Path | None, option("Wait, and save the result's files in this folder.", metavar="DIR")
]


@commands.command(rich_help_panel=PANEL)
@with_groups
def submit(
    remote: Remote,
    what: Annotated[
        str,
        typer.Argument(
            help="An action type, a JSON or JSON Lines file, or - for stdin.", metavar="TYPE|FILE"
        ),
    ],
    fields: Annotated[
        list[str] | None,
        typer.Argument(
            help="Properties: key=value, or key=@file to upload. Dots nest, a repeated key makes "
            "a list, and @@ starts a value with @.",
            metavar="KEY=VALUE",
        ),
    ] = None,
    watch: Watch = False,
    wait: Wait = False,
    output: Output = None,
    json: Json = False,
) -> None:
    """Submit actions, and print their ids. If it waits, it exits 1 unless all complete.

    actiond submit CountAction name=ada steps=5 dispatch.priority=1 --watch

    actiond submit ImageProcessingAction object=@photo.jpg --output out

    actiond submit actions.jsonl
    """
    with remote.client() as client:
        _make(output)
        if not inputs.names_a_file(what):
            handles = [client.submit_form(*inputs.form_of(what, fields or []))]
        elif fields:
            raise ValueError(f"{what} is a file of actions, so it takes no key=value")
        else:
            handles = _submit_file(client, what, json)
        _report(client, handles, watch, wait, output, json)


@commands.command(rich_help_panel=PANEL)
@with_groups
def watch(remote: Remote, action: ActionId, output: Output = None, json: Json = False) -> None:
    """Follow an action from its start to its end. Exits 1 unless it completes.

    With --json, each event is a line.
    """
    from actiond.cli.outcomes import see_through

    with remote.client() as client:
        _make(output)
        if not see_through(
            client, [client.get(action)], "events" if json else "bars", output, json
        ):
            raise typer.Exit(1)


@commands.command(rich_help_panel=PANEL)
@with_groups
def retry(
    remote: Remote,
    action: ActionId,
    watch: Watch = False,
    wait: Wait = False,
    output: Output = None,
    json: Json = False,
) -> None:
    """Submit a fresh copy of a failed or canceled action, and print its id."""
    with remote.client() as client:
        _make(output)
        _report(client, [client.get(action).retry()], watch, wait, output, json)


def _make(output: Path | None) -> None:
    """A folder that cannot be made is told before any work starts."""
    if output:
        output.mkdir(parents=True, exist_ok=True)


def _submit_file(client: "Client", file: str, as_json: bool) -> list["Handle"]:
    places, actions = zip(*inputs.actions_in(file), strict=True)
    try:
        return client.submit_many(actions)
    except ClientError as error:
        _print_ids(error.accepted, as_json)
        faults = error.faults if isinstance(error, ServiceError) else []
        told = []
        for fault in faults[:3]:
            index, _, name = fault.pointer[1:].partition("/")
            if index.isdecimal():
                told.append(": ".join(filter(None, (places[int(index)], name, fault.detail))))
        if not (told or error.accepted):
            raise
        more = f" (and {len(faults) - 3} more)" if len(faults) > 3 else ""
        done = len(error.accepted)
        state = f"those before {places[done]} were submitted" if done else "nothing was submitted"
        raise ValueError(f"{'; '.join(told) or error}{more}; {state}") from None


def _report(
    client: "Client",
    handles: list["Handle"],
    watch: bool,
    wait: bool,
    output: Path | None,
    as_json: bool,
) -> None:
    from actiond.cli.outcomes import see_through

    for handle in handles:
        if handle.duplicate:
            note(f"{handle.id} was there already, so nothing was added")
    if watch or wait or output:
        succeeded = see_through(client, handles, "bars" if watch else "nothing", output, as_json)
    else:
        _print_ids((handle.action for handle in handles), as_json)
        succeeded = not any(handle.status in (FAILED, CANCELED) for handle in handles)
    if not succeeded:
        raise typer.Exit(1)


def _print_ids(actions: Iterable[Document], as_json: bool) -> None:
    for action in actions:
        print(dumps(action) if as_json else action["execution"]["id"])
