"""The commands that open the store directly."""

import os
from pathlib import Path
from typing import Annotated

import typer

from actiond.broker.options import BrokerOptions
from actiond.cli.options.groups import with_groups
from actiond.cli.options.service import DataFolder
from actiond.model.errors import SetupError

commands = typer.Typer()


@commands.command()
@with_groups
def backup(
    file: Annotated[Path, typer.Argument(help="The copy to make.")],
    data: DataFolder = BrokerOptions.data,
) -> None:
    """Write a consistent copy of the SQLite store, even while the service runs.

    Uploads and result files are not in it: copy the data folder's blobs/ afterwards.
    """
    from actiond.store.sqlite.backup import back_up

    if os.path.exists(BrokerOptions(data=data).store_elsewhere_file):
        raise SetupError("this service's store is in PostgreSQL: back it up with pg_dump")
    back_up(data, file)


store = typer.Typer(name="store", help="Move the store.", no_args_is_help=True)
commands.add_typer(store)


@store.command()
def copy(
    source: Annotated[Path, typer.Argument(metavar="FROM", help="A data folder, not in use.")],
    url: Annotated[str, typer.Argument(metavar="TO", help="The URL of an empty PostgreSQL store.")],
) -> None:
    """Copy a SQLite store to PostgreSQL, with its waiting actions, schedules and keys.

    Files are not copied: keep the folder's blobs/ as --blobs, or sync it to S3.
    """
    from actiond.store.copying import copy_store

    print(f"Copied {copy_store(source, url):,} actions.")
