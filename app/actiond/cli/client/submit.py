"""The commands that start an action, or follow one to its end."""

import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from actiond.cli.client import inputs
from actiond.cli.client.remote import PANEL, ActionId, Json, Remote
from actiond.cli.client.terminal import note
from actiond.cli.options.groups import option, with_groups
from actiond.model.action.lifecycle import CANCELED, FAILED
from actiond.model.jsontext import dumps
from actiond.model.limits import MIB

if TYPE_CHECKING:
    from actiond.client.sync import Client, Handle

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
    from actiond.cli.client.batches import submit_file

    with remote.client() as client:
        _make(output)
        if not inputs.names_a_file(what):
            handles: Iterable[Handle] = [client.submit_form(*inputs.form_of(what, fields or []))]
        elif fields:
            raise ValueError(f"{what} is a file of actions, so it takes no key=value")
        else:
            handles = submit_file(client, what)
        _report(client, handles, watch, wait, output, json)


@commands.command(rich_help_panel=PANEL)
@with_groups
def watch(remote: Remote, action: ActionId, output: Output = None, json: Json = False) -> None:
    """Follow an action from its start to its end. Exits 1 unless it completes.

    With --json, each event is a line.
    """
    from actiond.cli.client.outcomes import see_through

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
    changes: Annotated[str, option("An object to merge into its input.", metavar="JSON")] = "",
    fresh: Annotated[
        bool,
        typer.Option("--fresh", help="Start over, with a new idempotency key.", show_envvar=False),
    ] = False,
    watch: Watch = False,
    wait: Wait = False,
    output: Output = None,
    json: Json = False,
) -> None:
    """Submit a copy of a failed or canceled action, which resumes, and print its id."""
    with remote.client() as client:
        _make(output)
        copy = client.get(action).retry(inputs.corrections_in(changes), fresh=fresh)
        _report(client, [copy], watch, wait, output, json)


def _make(output: Path | None) -> None:
    """A folder that cannot be made is told before any work starts."""
    if output:
        if output.is_file():
            raise ValueError(f"--output takes a folder, and {output} is a file")
        output.mkdir(parents=True, exist_ok=True)


def _report(
    client: "Client",
    handles: Iterable["Handle"],
    watch: bool,
    wait: bool,
    output: Path | None,
    as_json: bool,
) -> None:
    """`handles` may submit as it goes. If it breaks off, the ids so far are printed."""
    from actiond.cli.client.outcomes import see_through

    awaited, succeeded = [], True
    # Printing comes last, so that a reader that goes away, like `head`, stops no submit.
    with tempfile.SpooledTemporaryFile(MIB, "w+") as ids:
        try:
            for handle in handles:
                if handle.duplicate:
                    note(f"{handle.id} was there already, so nothing was added")
                print(dumps(handle.action) if as_json else handle.id, file=ids)
                succeeded &= handle.status not in (FAILED, CANCELED)
                if watch or wait or output:
                    awaited.append(handle)
            if awaited:
                ids.truncate(0)
        except KeyboardInterrupt:
            note("interrupted: the ids printed were submitted, and the next batch may have been")
            raise
        finally:
            ids.seek(0)
            shutil.copyfileobj(ids, sys.stdout)
    if awaited:
        succeeded = see_through(client, awaited, "bars" if watch else "nothing", output, as_json)
    if not succeeded:
        raise typer.Exit(1)
