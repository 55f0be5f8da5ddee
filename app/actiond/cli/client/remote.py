"""What the commands that call a service share: their options, their client and their errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from actiond.cli.client.terminal import note
from actiond.cli.options.groups import option
from actiond.client.errors import ClientError, ServiceError
from actiond.model.jsontext import quoted

if TYPE_CHECKING:
    from actiond.client.sync import Client

PANEL = "Calling a service"
_PATIENCE = 30
_NOT_DONE = 2  # as for a usage error; 1 means that an action failed

Json = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.", show_envvar=False)]
ActionId = Annotated[str, typer.Argument(help="An execution.id or an @id.", metavar="ID")]


@dataclass
class Remote:
    """Service"""

    url: Annotated[str, option("Its address; also ACTIOND_URL.", metavar="<url>")] = (
        "http://localhost:8000"
    )
    api_key: Annotated[
        str | None, option("A key. Prefer ACTIOND_API_KEY, which `ps` does not show.")
    ] = None

    @contextmanager
    def client(self) -> Iterator["Client"]:
        """A client. Whatever goes wrong in the block becomes one line."""
        from actiond.client.sync import Client

        try:
            with Client(self.url, self.api_key, patience=_PATIENCE) as client:
                yield client
        except BrokenPipeError:
            raise  # as after `| head`, which Typer ends quietly
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            note(f"{where}{error.strerror or error}")
            raise typer.Exit(_NOT_DONE) from None
        except UnicodeEncodeError as error:
            note(f"{quoted(error.object)} cannot be written as {error.encoding}")
            raise typer.Exit(_NOT_DONE) from None
        except (ClientError, ValueError, ImportError) as error:  # httpx imports for a SOCKS proxy
            note(f"{error}{self._hint(error)}")
            raise typer.Exit(_NOT_DONE) from None

    def _hint(self, error: Exception) -> str:
        status = error.status if isinstance(error, ServiceError) else None
        if status == 401:
            return "; set ACTIOND_API_KEY or --api-key"
        has_path = "/" in self.url.rpartition("://")[2].rstrip("/ ")
        return f"; does the path belong in --url {self.url}?" if status == 404 and has_path else ""
