"""Brings a store to the current format."""

from importlib.resources import files

from actiond.model.problems import SetupError

_SCRIPTS = files("actiond.store")

# The script at index N takes format N + 1 to the next. A released script never changes.
MIGRATIONS: tuple[str, ...] = (_SCRIPTS.joinpath("to_format_2.sql").read_text(),)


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
        return _SCRIPTS.joinpath("schema.sql").read_text()
    return "\n".join(MIGRATIONS[found - 1 :])
