"""Origins as people type them."""

import re

from actiond.model.errors import SetupError

_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://(?:[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::\d+)?")
_DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")


def origins(given: list[str]) -> tuple[str, ...]:
    """Each as a browser would send it: lower case, with no slash and no default port."""
    typed = [each.lower().removesuffix("/") for each in " ".join(given).replace(",", " ").split()]
    for origin in typed:
        if not _ORIGIN.fullmatch(origin):
            raise SetupError(f"--cors {origin} is not an origin: write http://localhost:3000")
    return tuple(_DEFAULT_PORT.sub(r"\1\2", origin) for origin in typed)
