"""The `actiond` command."""

import actiond.sdk.lean  # noqa: F401

# isort: split
import typer

from actiond.cli import curve, keys, manage, parts, storage, submit
from actiond.model.problems import Refused, SetupError
from actiond.service.part import exit_with

app = typer.Typer(
    help="Typed Python functions as a durable HTTP job service.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(parts.commands)
app.add_typer(storage.commands)
app.add_typer(submit.commands)
app.add_typer(manage.commands)
app.add_typer(keys.commands)
app.add_typer(curve.commands)


def main() -> None:
    try:
        app(prog_name="actiond")
    except (SetupError, Refused) as error:
        exit_with(error)
