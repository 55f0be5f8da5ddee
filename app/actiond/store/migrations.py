"""Brings a store to the current format."""

from importlib.resources import files

from actiond.model.problems import SetupError

# The script at index N takes format N + 1 to the next. A released script never changes.
MIGRATIONS: tuple[str, ...] = ()


def current_format() -> int:
    return len(MIGRATIONS) + 1


def script_from(found: int, where: str) -> str:
    """The SQL that makes a store of format `found` current; 0 is an empty database."""
    if found > current_format():
        raise SetupError(
            f"{where} was written by a newer actiond (format {found}; this one reads up to "
            f"{current_format()}): upgrade actiond"
        )
    if found == 0:
        return files("actiond.store").joinpath("schema.sql").read_text()
    return "\n".join(MIGRATIONS[found - 1 :])
