"""`actiond curve`."""

from pathlib import Path
from typing import Annotated

import typer

from actiond.wire.transport.curve import write_keys

commands = typer.Typer()


@commands.command()
def curve(
    folder: Annotated[Path, typer.Argument(help="Where to write broker.key and peer.key.")],
) -> None:
    """Make the keys that let gateways and pools reach a broker from other machines."""
    broker, peer = write_keys(folder)
    print(f"for brokers:                       --curve {broker}")
    print(f"for gateways, pools and commands:  --curve {peer}")
