"""The commands that open the store themselves."""

from pathlib import Path
from typing import Annotated

import typer

from actiond.broker.options import BrokerOptions
from actiond.cli.groups import with_groups
from actiond.cli.options import DataFolder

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
    from actiond.store.backup import back_up

    back_up(data, file)
