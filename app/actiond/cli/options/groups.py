"""Lets commands share options, and read them from `ACTIOND_…` environment variables.

A parameter whose type is a dataclass is a group, and stands for that dataclass's fields.
"""

import dataclasses
import functools
import inspect
import os
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

import typer

from actiond.model.errors import SetupError

_PREFIX = "ACTIOND_"
# Other names share the prefix, such as those that Kubernetes sets, so only a near miss is refused.
_SIMILARITY = 0.75
_known: set[str] = set()  # The variables of every command.


def option(text: str, **settings: Any) -> Any:
    return typer.Option(help=text, show_envvar=False, **settings)


def flag(name: str, text: str) -> Any:
    """Declare an option that takes no value and has no `--no-…` form."""
    return typer.Option(name, help=text, show_envvar=False)


def expand_home(path: str | Path) -> Path:
    """Expand `~`, which no shell does in `--data=~/x`, `key=@~/x` or a file of variables."""
    return Path(path if os.path.lexists(path) else os.path.expanduser(path))


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Expand the groups into options for Typer, and give each option its `ACTIOND_…` variable."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: parameter.annotation
        for name, parameter in own.items()
        if dataclasses.is_dataclass(parameter.annotation)
    }
    parameters = [parameter for name, parameter in own.items() if name not in groups]
    for group in groups.values():
        for parameter in inspect.signature(group).parameters.values():
            get_args(parameter.annotation)[1].rich_help_panel = group.__doc__
            parameters.append(parameter)
    variables = []
    for parameter in parameters:
        if isinstance(info := get_args(parameter.annotation)[1], typer.models.OptionInfo):
            info.envvar = variable_for(parameter.name)
            variables.append(info.envvar)

    @functools.wraps(command)
    def run(**values: Any) -> None:
        refuse_misspelt(variables)
        values |= {
            name: expand_home(each) for name, each in values.items() if isinstance(each, Path)
        }
        for name, group in groups.items():
            fields = inspect.signature(group).parameters
            values[name] = group(**{field: values.pop(field) for field in fields})
        command(**values)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def variable_for(option: str) -> str:
    _known.add(variable := _PREFIX + option.upper())
    return variable


def refuse_misspelt(variables: list[str]) -> None:
    """Refuse a misspelt variable, which would silently leave its option at the default."""
    unset = [each.removeprefix(_PREFIX) for each in variables if each not in os.environ]
    for name in sorted(os.environ.keys() - _known):
        if name.startswith(_PREFIX):
            typed = name.removeprefix(_PREFIX).upper()
            if meant := get_close_matches(typed, unset, n=1, cutoff=_SIMILARITY):
                raise SetupError(
                    f"{name} is no option's variable; did you mean {_PREFIX}{meant[0]}?"
                )
